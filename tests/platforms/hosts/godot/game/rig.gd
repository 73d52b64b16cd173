extends Node
## Pulls the mix itself, 512 frames in each of Godot's, so that every run is the same.

const TICK_FRAMES := 512

var has_failed := false
## What the last tick rendered.
var samples := PackedVector2Array()

var _playback := AudiographStream.new().instantiate_playback()


func _init() -> void:
	ProjectSettings.set_setting("audiograph/debug/seed", 7)
	ProjectSettings.set_setting("audiograph/output/play_automatically", false)
	ProjectSettings.set_setting("audiograph/output/wait_for_streams", true)
	_playback.start()


func expect(holds: Variant, what: Variant) -> void:
	if not holds:
		has_failed = true
		printerr("FAILED: ", what)


## Returns the last tick's peaks, left and right.
func tick(count := 1) -> Vector2:
	for _tick in count:
		# The first frame's signal comes before its calls have been committed.
		if Engine.get_process_frames() == 0:
			await get_tree().process_frame
		await get_tree().process_frame
		samples = _playback.mix_audio(1.0, TICK_FRAMES)
	return peaks_of(samples)


static func peaks_of(frames: PackedVector2Array) -> Vector2:
	var peaks := Vector2.ZERO
	for frame in frames:
		peaks = peaks.max(frame.abs())
	return peaks
