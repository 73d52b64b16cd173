@tool
extends EditorInspectorPlugin
## Adds the add-on's buttons to the inspector.

const Preview := preload("preview.gd")


func _can_handle(object: Object) -> bool:
	return object.get_class().begins_with("Audiograph")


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
