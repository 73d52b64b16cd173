extends "rig.gd"


func run() -> void:
	for check: Callable in [
		_signals_come_on_time,
		_sounds_pause_with_the_tree,
		_sounds_and_banks_go_with_their_nodes,
		_the_camera_listens_until_a_listener_does,
		_physics_muffles_in_3d,
		_physics_muffles_in_2d,
	]:
		await check.call()
		for child in get_children():
			child.free()
		Audiograph.stop_all(0)
		expect(await tick(4) == Vector2.ZERO, "%s left a sound" % check.get_method())


func _add(node: Node, properties := {}, parent: Node = self) -> Node:
	for property: StringName in properties:
		node.set(property, properties[property])
	parent.add_child(node)
	return node


func _signals_come_on_time() -> void:
	var player: AudiographPlayer = _add(AudiographPlayer.new())
	var seen := []
	var music := player.post(&"beats")
	var note_beat := func(bar: int, beat: int) -> void:
		seen.append([bar, beat, snappedf(music.get_playback_position(), 0.05)])
	music.beat.connect(note_beat)
	await tick(60)
	expect(seen == [[1, 1, 0.0], [1, 2, 0.25], [1, 3, 0.5]], seen)
	music.stop()
	await tick(4)

	seen.clear()
	player.marker.connect(func(_of: AudiographInstance, at: StringName) -> void: seen.append(at))
	player.ended.connect(func(of: AudiographInstance) -> void: seen.append(of.get_event()))
	# A handler may call back.
	player.post(&"marked").ended.connect(player.post_with.bind(&"say", {"line": "hello"}))
	Audiograph.subtitle_started.connect(
		func(_of: AudiographInstance, who: String, text: String) -> void: seen.append(who + text)
	)
	await tick(30)
	expect(seen == [&"half", &"marked", "ranger¡Hola, <b>traveller</b>!"], seen)


func _sounds_pause_with_the_tree() -> void:
	var player: AudiographPlayer = _add(AudiographPlayer.new())
	var sounds: Array[AudiographInstance] = [Audiograph.post(&"tone"), player.post(&"tone")]
	var by_hand := Audiograph.post(&"tone")
	by_hand.set_paused(true)
	var playing := await tick(8)
	get_tree().paused = true
	expect(await tick(8) == Vector2.ZERO, "it did not pause")
	var menu := Audiograph.post(&"tone")
	expect((await tick(8)).x > 0.17, "what was posted in the pause did not play")
	menu.stop()
	player.process_mode = Node.PROCESS_MODE_ALWAYS
	expect((await tick(8)).x > 0.17, "a node that always runs did not play")
	get_tree().paused = false
	await tick(8)
	var times := sounds.map(
		func(it: AudiographInstance) -> float: return it.get_playback_position()
	)
	expect(playing.x > 0.35 and times[0] < 0.2 and times[1] > 0.24 and times[1] < 0.3, times)
	expect(by_hand.get_playback_position() < 0.02, "the tree undid the game's own pause")


func _sounds_and_banks_go_with_their_nodes() -> void:
	var first := _add(AudiographBank.new(), {"bank": &"level"})
	var second := _add(AudiographBank.new(), {"bank": &"level"})
	first.free()
	expect(Audiograph.get_banks() == PackedStringArray(["main", "level"]), "unloaded too soon")
	second.free()
	expect(Audiograph.get_banks() == PackedStringArray(["main"]), "it was not unloaded")

	var properties := {"event": &"tone/placed", "autoplay": true}
	var emitter: AudiographEmitter3D = _add(AudiographEmitter3D.new(), properties)
	expect((await tick(4)).x > 0.17 and emitter.is_playing(), "it did not play by itself")
	var shot := emitter.post(&"marked")
	emitter.queue_free()
	expect((await tick(4)).x > 0.09 and shot.is_playing(), "its one-shot was cut")
	expect(await tick(12) == Vector2.ZERO and not shot.is_playing(), "its loop plays on")
	# The project has 512.
	for _round in 6:
		for _index in 100:
			_add(AudiographEmitter3D.new()).free()
		await tick()
	expect(Audiograph.get_last_error() == "", Audiograph.get_last_error())


func _the_camera_listens_until_a_listener_does() -> void:
	# With no camera, it is the middle of the 2D view.
	var middle := get_viewport().get_visible_rect().get_center()
	var flat := Audiograph.post_at(&"tone/placed", middle + Vector2(200, 0))
	var peaks := await tick(20)
	expect(peaks.x < 0.01 and absf(peaks.y - 0.125) < 0.005, ["4 m to the right", peaks])
	flat.stop()

	_add(Camera3D.new(), {"position": Vector3(4, 0, 0)})
	Audiograph.post_at(&"tone/placed", Vector3.ZERO)
	peaks = await tick(20)
	expect(peaks.y < 0.01 and absf(peaks.x - 0.125) < 0.005, ["4 m to the left", peaks])
	var character := _add(Node3D.new(), {"position": Vector3(0, 0, 2)})
	var properties := {"position": Vector3(-8, 0, 0), "attenuation_from": character}
	_add(AudiographListener3D.new(), properties)
	peaks = await tick(20)
	expect(peaks.x < 0.01 and absf(peaks.y - 0.25) < 0.01, ["right, and 2 m from it", peaks])


func _physics_muffles_in_3d() -> void:
	var bodies: Array[Node3D] = []
	for place: Vector3 in [Vector3(0, 0, -4), Vector3(9, 0, -2)]:
		bodies.append(_add(StaticBody3D.new(), {"position": place}))
		_add(CollisionShape3D.new(), {"shape": BoxShape3D.new()}, bodies[-1])
	_add(AudiographListener3D.new())
	var properties := {"event": &"tone/placed", "autoplay": true, "occlusion_mask": 1}
	_add(AudiographEmitter3D.new(), properties, bodies[0])
	await _expect_muffling(bodies[1].set_position.bind(Vector3(0, 0, -2)))


func _physics_muffles_in_2d() -> void:
	var bodies: Array[Node2D] = []
	for place: Vector2 in [Vector2(0, -200), Vector2(450, -100)]:
		bodies.append(_add(StaticBody2D.new(), {"position": place}))
		_add(CollisionShape2D.new(), {"shape": RectangleShape2D.new()}, bodies[-1])
	_add(AudiographListener2D.new())
	var properties := {"event": &"tone/placed", "autoplay": true, "occlusion_mask": 1}
	_add(AudiographEmitter2D.new(), properties, bodies[0])
	await _expect_muffling(bodies[1].set_position.bind(Vector2(0, -100)))


## The tone is 4 m ahead, inside a body of its own.
func _expect_muffling(block: Callable) -> void:
	var open := await tick(60)
	block.call()
	var blocked := await tick(60)
	expect(absf(open.x - 0.089) < 0.003 and blocked.x < open.x / 2, [open, blocked])
