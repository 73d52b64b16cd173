extends Node3D
## Drives the van, and answers the keys and Audiograph's signals.

const SECTIONS: Array[StringName] = [&"explore", &"combat", &"victory"]

var _time := 0.0

@onready var _van: Node3D = $Van
@onready var _engine: AudiographEmitter3D = $Van/Engine
@onready var _ranger: AudiographEmitter3D = $Ranger/Voice
@onready var _subtitle: Label = $Subtitle
@onready var _lamp: OmniLight3D = $Cave/Lamp


func _process(delta: float) -> void:
	if get_tree().paused:
		return
	_time += delta
	_van.position.x = -40 * cos(_time * 0.3)
	_engine.set_parameter(&"rpm", 1200 + 3500 * absf(sin(_time * 0.3)))
	_lamp.light_energy = move_toward(_lamp.light_energy, 1, 12 * delta)


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if not key.pressed or key.echo:
		return
	if key.keycode in [KEY_1, KEY_2, KEY_3]:
		Audiograph.set_parameter(&"music", SECTIONS[key.keycode - KEY_1])
	elif key.keycode == KEY_E:
		_ranger.post_with(&"dialogue/story", {"line": "greeting"})
	elif key.keycode == KEY_ESCAPE:
		get_tree().paused = not get_tree().paused


func _on_music_beat(_instance: AudiographInstance, _bar: int, _beat: int) -> void:
	_lamp.light_energy = 5


func _on_subtitle_started(_instance: AudiographInstance, _speaker: String, text: String) -> void:
	_subtitle.text = text


func _on_subtitle_ended(_instance: AudiographInstance) -> void:
	_subtitle.text = ""
