@tool
extends EditorInspectorPlugin
## Adds the add-on's buttons to the inspector.

const Builder := preload("builder.gd")
const MapWriter := preload("map_writer.gd")
const Preview := preload("preview.gd")


func _can_handle(object: Object) -> bool:
	return object.get_class().begins_with("Audiograph")


func _parse_begin(object: Object) -> void:
	if object is AudiographMap:
		var button := Button.new()
		button.text = "Export the scene as this map"
		button.pressed.connect(_export_map.bind(object))
		add_custom_control(button)


func _parse_property(
	object: Object,
	_type: Variant.Type,
	name: String,
	_hint: PropertyHint,
	_hint_text: String,
	_usage: int,
	_is_wide: bool
) -> bool:
	# That puts it right under the event.
	if name == "autoplay":
		add_custom_control(Preview.new(object))
	return false


func _export_map(node: AudiographMap) -> void:
	var folder := Builder.path_of("project_folder")
	var problem := MapWriter.new().write(EditorInterface.get_edited_scene_root(), node.map, folder)
	var toaster := EditorInterface.get_editor_toaster()
	if problem:
		toaster.push_toast("Audiograph: " + problem, EditorToaster.SEVERITY_ERROR)
	else:
		toaster.push_toast("Audiograph: wrote maps/%s.obj" % node.map)
