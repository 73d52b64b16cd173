@tool
extends EditorPlugin
## Ties the add-on's parts into Godot's editor.

const Builder := preload("builder.gd")
const Exporter := preload("exporter.gd")
const Gizmos := preload("gizmos.gd")
const Inspector := preload("inspector.gd")
const Overlay := preload("overlay.gd")

var _builder: Builder
var _exporter: Exporter
var _gizmos: Gizmos
var _inspector: Inspector
var _selected: Array[Node] = []


func _enter_tree() -> void:
	_builder = Builder.new()
	_builder.banks_changed.connect(_reload)
	add_child(_builder)
	_exporter = Exporter.new(_builder)
	add_export_plugin(_exporter)
	_gizmos = Gizmos.new()
	add_node_3d_gizmo_plugin(_gizmos)
	_inspector = Inspector.new()
	add_inspector_plugin(_inspector)
	set_force_draw_over_forwarding_enabled()
	EditorInterface.get_selection().selection_changed.connect(_redraw)
	EditorInterface.get_inspector().property_edited.connect(_redraw.unbind(1))


func _exit_tree() -> void:
	EditorInterface.get_inspector().property_edited.disconnect(_redraw.unbind(1))
	EditorInterface.get_selection().selection_changed.disconnect(_redraw)
	remove_inspector_plugin(_inspector)
	remove_node_3d_gizmo_plugin(_gizmos)
	remove_export_plugin(_exporter)
	_builder.free()


## A game is not run with banks that are out of date.
func _build() -> bool:
	return _builder.build_now()


func _forward_canvas_force_draw_over_viewport(canvas: Control) -> void:
	for node in EditorInterface.get_selection().get_selected_nodes():
		Overlay.draw(canvas, node)


func _reload() -> void:
	if Audiograph.start() != OK:
		return
	for node in EditorInterface.get_selection().get_selected_nodes():
		node.notify_property_list_changed()
	var scene := EditorInterface.get_edited_scene_root()
	if scene:
		scene.propagate_call(&"update_configuration_warnings")
	_redraw()


func _redraw() -> void:
	var before := _selected
	_selected = EditorInterface.get_selection().get_selected_nodes()
	for node: Variant in before + _selected:
		if is_instance_valid(node) and node is Node3D:
			var placed: Node3D = node
			placed.update_gizmos()
	update_overlays()
