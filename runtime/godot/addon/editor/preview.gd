@tool
extends Button
## Plays a node's event, with the node's volume, pitch and parameters.

const PREFIX := "parameters/"

var _node: Object
var _instance: AudiographInstance


func _init(node: Object = null) -> void:
	_node = node
	pressed.connect(_toggle)


func _ready() -> void:
	_show_state()


func _exit_tree() -> void:
	if _instance:
		_instance.stop()


## Sliders are heard as they move.
func _process(_delta: float) -> void:
	if _instance.is_playing() and is_instance_valid(_node):
		var values := _values()
		for parameter in values:
			_instance.set_parameter(parameter, values[parameter])
	else:
		_instance.stop()
		_instance = null
		_show_state()


func _toggle() -> void:
	if _instance:
		_instance.stop()
		return
	var options := {"volume_db": _node.get("volume_db"), "pitch_st": _node.get("pitch_st")}
	options["parameters"] = _values()
	_instance = Audiograph.post_with(_event(), options)
	_show_state()


func _show_state() -> void:
	var info := Audiograph.get_event_info(_event())
	var length: float = info.get("length_s", INF)
	var preview := "Preview" if is_inf(length) else "Preview (%.1f s)" % length
	disabled = info.is_empty() and not _instance
	text = "Stop" if _instance else preview
	icon = get_theme_icon("Stop" if _instance else "Play", "EditorIcons")
	set_process(_instance != null)


func _event() -> StringName:
	return _node.get("event") if is_instance_valid(_node) else &""


func _values() -> Dictionary[String, Variant]:
	var values: Dictionary[String, Variant] = {}
	for property in _node.get_property_list():
		var path: String = property["name"]
		var usage: int = property["usage"]
		if path.begins_with(PREFIX) and usage & PROPERTY_USAGE_CHECKED:
			values[path.trim_prefix(PREFIX)] = _node.get(path)
	return values
