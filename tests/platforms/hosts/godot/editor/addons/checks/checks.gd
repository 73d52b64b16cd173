@tool
extends EditorPlugin
## Does in the editor what the tutorial says, and quits.

const EXTRA := """(
parameters: {"rpm": Number(min: 800, max: 7000, default: 1200), "gear": Label(of: ["low", "high"])},
zones: {"cave": ()},
events: {"van": (bus: "%s", play: Switch(parameter: "gear", cases: {"low": Tone(frequency_hz: 99)}),
	curves: [(parameter: "rpm", to: VolumeDb, points: [(800, 0), (7000, -20)])]),
	"hum": (bus: "sfx", attenuation: "near", limit: (max: 1), play: Tone(frequency_hz: 250))},
)"""

var _has_failed := false


func _ready() -> void:
	await _until(func() -> bool: return "ui/coin" in _choices(AudiographPlayer.new(), "event"))
	await _until(func() -> bool: return not EditorInterface.get_resource_filesystem().is_scanning())
	EditorInterface.open_scene_from_path("res://main.tscn")
	await _until(func() -> bool: return EditorInterface.get_edited_scene_root() != null)
	_expect(FileAccess.file_exists("res://audio/.gdignore"), "the sources would be imported")
	await _an_edit_reaches_the_inspector()
	await _a_scene_becomes_a_map()
	await _every_class_has_help()
	await _make_the_tutorials_scene()
	if not _has_failed:
		print("passed: editor")
	get_tree().quit()


func _expect(holds: Variant, what: Variant) -> void:
	if not holds:
		_has_failed = true
		printerr("FAILED: ", what)


func _until(is_done: Callable) -> void:
	var deadline := Time.get_ticks_msec() + 120_000
	while not is_done.call() and Time.get_ticks_msec() < deadline:
		await get_tree().create_timer(0.1).timeout
	_expect(is_done.call(), get_stack())


func _is_peak(db: float) -> bool:
	return absf(AudioServer.get_bus_peak_volume_left_db(0, 0) - db) < 1


## It sets the scene each time, since a build that is still to come restarts the editor's engine.
## The status lags a post, so the event has a limit of one.
func _hums_at(db: float, place: Vector3, open: float) -> bool:
	Audiograph.set_map(&"hut")
	Audiograph.set_door(&"hatch", open)
	if Audiograph.get_status()["instances"] == 0:
		Audiograph.post_at(&"hum", place)
	return _is_peak(db)


func _write(path: String, text: String) -> void:
	FileAccess.open(path, FileAccess.WRITE).store_string(text)


## What the inspector offers for a property. A node that is not in the tree is freed.
func _choices(node: Node, property: String) -> String:
	var found := node.get_property_list().filter(
		func(it: Dictionary) -> bool: return it["name"] == property
	)
	if not node.is_inside_tree():
		node.free()
	return found[0]["hint_string"] if found else ""


func _add(node: Node, node_name: String, event: StringName) -> Node:
	var root := EditorInterface.get_edited_scene_root()
	node.name = node_name
	node.set("event", event)
	root.add_child(node)
	node.owner = root
	return node


func _an_edit_reaches_the_inspector() -> void:
	var van: AudiographEmitter3D = _add(AudiographEmitter3D.new(), "Van", &"van")
	# A source with a mistake leaves the old banks.
	_write("res://audio/van.audiograph", EXTRA % "nowhere")
	await get_tree().create_timer(3).timeout
	_expect("ui/coin" in _choices(van, "event"), "a mistake emptied the list")
	_write("res://audio/van.audiograph", EXTRA % "sfx")
	await _until(func() -> bool: return "van" in _choices(van, "event"))
	_expect(_choices(van, "parameters/rpm") == "800,7000,1", _choices(van, "parameters/rpm"))
	_expect(_choices(van, "parameters/gear") == "low,high", _choices(van, "parameters/gear"))
	_expect(_choices(AudiographZone3D.new(), "zone") == "cave", "no zones")
	_expect(_choices(AudiographBank.new(), "bank") == "main", "no banks")
	_expect("VAN" in FileAccess.get_file_as_string("res://audio_names.gd"), "no constant")

	# This is what ticking its box does.
	van.set("parameters/rpm", 0.0)
	_expect(van.get("parameters/rpm") == 1200 and van.get("parameters/gear") == null, "a tick")
	van.set("parameters/rpm", 7000)
	var scene := PackedScene.new()
	scene.pack(EditorInterface.get_edited_scene_root())
	var saved := scene.get_state()
	var names := range(saved.get_node_property_count(1)).map(
		func(index: int) -> String: return saved.get_node_property_name(1, index)
	)
	_expect(names == ["event", "parameters/rpm"], names)

	# The tone's peak is -17 dB, or -20 dB on each side, and the node's own value takes 20 more.
	EditorInterface.edit_node(van)
	await _until(func() -> bool: return _button() != null)
	_button().pressed.emit()
	await _until(_is_peak.bind(-40))
	_expect(_button().text == "Stop", _button().text)
	EditorInterface.edit_node(van.get_parent())
	await _until(func() -> bool: return Audiograph.get_status()["instances"] == 0)
	van.free()


## A hut of CSG with a doorway and its door, and a crate that could move.
func _a_scene_becomes_a_map() -> void:
	var level := Node3D.new()
	EditorInterface.get_edited_scene_root().add_child(level)
	var hut := _add_box(level, Vector3(5, 4, 5), Vector3(0, 0, -6))
	_add_box(hut, Vector3(4, 3, 4), Vector3.ZERO).operation = CSGShape3D.OPERATION_SUBTRACTION
	_add_box(hut, Vector3(1.5, 2, 2), Vector3(0, 0, 2)).operation = CSGShape3D.OPERATION_SUBTRACTION
	var door := AudiographDoor.new()
	door.door = &"hatch"
	door.position.z = -3.75
	var crate := RigidBody3D.new()
	crate.name = "Crate"
	var map := AudiographMap.new()
	map.map = &"hut"
	for node: Node in [door, crate, map]:
		level.add_child(node)
	for holder: Node in [door, crate]:
		var panel := BoxMesh.new()
		panel.size = Vector3(1.6, 2.1, 0.1)
		var instance := MeshInstance3D.new()
		instance.mesh = panel
		holder.add_child(instance)
	EditorInterface.edit_node(map)
	var labels: PackedStringArray = ["Export the scene as this map"]
	await _until(func() -> bool: return _button(labels) != null and hut.get_meshes().size() > 0)
	_button(labels).pressed.emit()
	await _until(func() -> bool: return _choices(map, "map") == "hut")
	_expect(_choices(door, "door") == "hatch", _choices(door, "door"))
	_expect("Crate" not in FileAccess.get_file_as_string("res://audio/maps/hut.obj"), "a crate")
	# From 6 m, through the doorway, -20 dB falls by 15.6. The door takes 25 more.
	await _until(_hums_at.bind(-35.6, hut.position, 1))
	await _until(_hums_at.bind(-60.6, hut.position, 0))
	Audiograph.stop_all()
	var path := "res://audio/maps/hut.audiograph"
	var edited := FileAccess.get_file_as_string(path).replace("()", "(transmission_db: -9)")
	FileAccess.open(path, FileAccess.WRITE).store_string(edited)
	await _until(func() -> bool: return _button(labels) != null)
	_button(labels).pressed.emit()
	_expect(FileAccess.get_file_as_string(path) == edited, "an export undid an edit")
	EditorInterface.edit_node(level.get_parent())
	level.free()


func _add_box(parent: Node, size: Vector3, place: Vector3) -> CSGBox3D:
	var box := CSGBox3D.new()
	box.size = size
	box.position = place
	parent.add_child(box)
	return box


func _button(labels: PackedStringArray = ["Preview", "Stop"]) -> Button:
	for button: Button in EditorInterface.get_inspector().find_children("", "Button", true, false):
		if button.text in labels and not button.is_queued_for_deletion():
			return button
	return null


func _every_class_has_help() -> void:
	var editor := EditorInterface.get_script_editor()
	for type in ClassDB.get_class_list():
		if not type.begins_with("Audiograph") or type == "AudiographDriver":
			continue
		editor.goto_help("class_name:" + type)
		await get_tree().process_frame
		var pages := editor.find_children("", "RichTextLabel", true, false).map(
			func(label: RichTextLabel) -> String: return label.get_parsed_text()
		)
		var page := "".join(pages.filter(func(it: String) -> bool: return type in it.left(60)))
		_expect(
			"Description" in page and "no description" not in page and 'r"' not in page,
			[type, page]
		)


func _make_the_tutorials_scene() -> void:
	_add(AudiographPlayer.new(), "Music", &"music/theme").set("autoplay", true)
	var steps: Node3D = _add(AudiographEmitter3D.new(), "Steps", &"sfx/step")
	await _until(func() -> bool: return not steps.get_gizmos().is_empty())
	for script: String in ["manual", "main"]:
		DirAccess.rename_absolute("res://%s.gd.txt" % script, "res://%s.gd" % script)
		var loaded: GDScript = load("res://%s.gd" % script)
		_expect(loaded.reload() == OK, script)
	EditorInterface.get_edited_scene_root().set_script(load("res://main.gd"))
	EditorInterface.save_scene_as("res://main.tscn", false)
