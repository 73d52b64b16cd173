@tool
extends RefCounted
## Draws a selected 2D zone, or how far a selected 2D emitter is heard.

const REACH := Color(1.0, 0.7, 0.25)
const ZONE := Color(0.35, 0.8, 1.0)


## It is [constant @GDScript.INF] for an event that is heard everywhere, or is unknown.
static func audible_radius_m(emitter: Node) -> float:
	var event: StringName = emitter.get("event")
	return Audiograph.get_event_info(event).get("audible_radius_m", INF)


static func draw(canvas: Control, node: Node) -> void:
	var view := EditorInterface.get_editor_viewport_2d().global_canvas_transform
	var emitter := node as AudiographEmitter2D
	var zone := node as AudiographZone2D
	if emitter and is_finite(audible_radius_m(emitter)):
		var scale: float = ProjectSettings.get_setting("audiograph/world/pixels_per_metre")
		var radius := audible_radius_m(emitter) * scale * view.get_scale().x
		canvas.draw_circle(view * emitter.global_position, radius, REACH, false, 2.0, true)
	elif zone:
		canvas.draw_set_transform_matrix(view * zone.global_transform)
		if zone.radius > 0:
			canvas.draw_circle(Vector2.ZERO, zone.radius, Color(ZONE, 0.2))
		else:
			canvas.draw_rect(Rect2(-zone.size / 2, zone.size), Color(ZONE, 0.2))
		canvas.draw_set_transform_matrix(Transform2D.IDENTITY)
