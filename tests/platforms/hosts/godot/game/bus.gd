extends "rig.gd"
## Lets Godot's own mixer play, in real time.


func run(rate: String) -> void:
	var capture := AudioEffectCapture.new()
	capture.buffer_length = 10
	AudioServer.add_bus()
	AudioServer.set_bus_name(1, "Game")
	AudioServer.add_bus_effect(1, capture)
	ProjectSettings.set_setting("audiograph/output/bus", "Game")
	ProjectSettings.set_setting("audiograph/output/play_automatically", true)
	var tone := Audiograph.post(&"tone")
	while tone.get_playback_position() < 1.5:
		await get_tree().process_frame
	var second := capture.get_buffer(capture.get_frames_available()).slice(-rate.to_int())
	var cycles := 0
	for index in range(1, second.size()):
		cycles += int(second[index - 1].x < 0 and second[index].x >= 0)
	var peak_db := linear_to_db(peaks_of(second).x)
	expect(AudioServer.get_mix_rate() == rate.to_float(), AudioServer.get_mix_rate())
	expect(absi(cycles - 1000) <= 1 and absf(peak_db + 15) < 0.1, [cycles, peak_db])
