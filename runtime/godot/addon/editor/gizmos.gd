@tool
extends EditorNode3DGizmoPlugin
## Draws zones, and how far the selected emitter is heard.

const Overlay := preload("overlay.gd")
const SEGMENTS := 96


func _init() -> void:
	create_material("reach", Overlay.REACH)
	create_material("zone", Overlay.ZONE)


func _get_gizmo_name() -> String:
	return "Audiograph"


func _has_gizmo(node: Node3D) -> bool:
	return node is AudiographEmitter3D or node is AudiographZone3D


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	var node := gizmo.get_node_3d()
	var zone := node as AudiographZone3D
	if zone:
		var outline := _sphere(zone.radius) if zone.radius > 0 else _box(zone.size)
		gizmo.add_lines(outline, get_material("zone", gizmo))
		gizmo.add_collision_segments(outline)
		return
	var lines := _sphere(0.25)
	gizmo.add_collision_segments(lines)
	var radius := Overlay.audible_radius_m(node)
	if is_finite(radius) and node in EditorInterface.get_selection().get_selected_nodes():
		# A node's scale does not change its reach.
		var unscaled := Transform3D(node.global_basis.inverse(), Vector3.ZERO)
		lines.append_array(unscaled * _sphere(radius))
	gizmo.add_lines(lines, get_material("reach", gizmo))


static func _sphere(radius: float) -> PackedVector3Array:
	var lines := PackedVector3Array()
	for axes: Basis in [Basis(), Basis(Vector3.UP, PI / 2), Basis(Vector3.RIGHT, PI / 2)]:
		for end in 2 * SEGMENTS:
			var point := Vector2.from_angle(TAU * ceilf(end / 2.0) / SEGMENTS) * radius
			lines.append(axes * Vector3(point.x, point.y, 0))
	return lines


static func _box(size: Vector3) -> PackedVector3Array:
	var box := AABB(-size / 2, size)
	var lines := PackedVector3Array()
	for corner in 8:
		for axis: int in [1, 2, 4]:
			if not corner & axis:
				lines.append_array([box.get_endpoint(corner), box.get_endpoint(corner | axis)])
	return lines
