extends "rig.gd"
## The calls of tests/examples/host_reference.rs, made with nodes.


func run(music_event: String, path: String) -> void:
	var bank := AudiographBank.new()
	bank.bank = &"level"
	var listener := AudiographListener3D.new()
	listener.position.z = 1
	var zone := AudiographZone3D.new()
	zone.zone = &"cave"
	zone.size = Vector3(8, 4, 8)
	var van := AudiographEmitter3D.new()
	van.event = AudioNames.Events.ENGINE
	var gate := AudiographDoor.new()
	gate.door = &"gate"
	gate.open = 1
	var map := AudiographMap.new()
	map.map = &"yard"
	for node: Node in [bank, listener, zone, van, gate]:
		add_child(node)
	var motor := van.play()
	var music := Audiograph.post(music_event)
	var hit := {"position": Vector3(2, 0, -1), "volume_db": -3, "pitch_st": 2}
	var script: Dictionary[int, Callable] = {
		20: Audiograph.post_with.bind(&"hit", hit),
		30: add_child.bind(map),
		40: Audiograph.set_parameter.bind(&"surface", AudioNames.Labels.SURFACE_WOOD),
		41: Audiograph.post.bind(&"step"),
		50: Audiograph.post.bind(&"step"),
		60: Audiograph.post_with.bind(&"step", {"parameters": {"surface": "grass"}}),
		70: van.set_occlusion.bind(0.5, 0.25),
		80: gate.set_open.bind(0.25),
		100: motor.set_paused.bind(true),
		120: motor.set_paused.bind(false),
		130: music.set_volume_db.bind(-6),
		150: map.queue_free,
		170: music.stop,
		180: van.stop.bind(50),
	}
	var file := FileAccess.open(path, FileAccess.WRITE)
	for index in 200:
		van.position = Vector3(index / 8.0 - 8, 0, -3)
		van.set("parameters/rpm", 1000 + index * 16)
		if index in script:
			script[index].call()
		await tick()
		file.store_buffer(samples.to_byte_array())
	file.close()
	print("live link: ", DirAccess.dir_exists_absolute(OS.get_environment("AUDIOGRAPH_LINK_DIR")))
