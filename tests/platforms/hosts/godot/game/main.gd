extends Node
## Runs the checks that follow "--": a script's name, and the arguments of its [code]run[/code].

const Rig := preload("rig.gd")


func _ready() -> void:
	var arguments := OS.get_cmdline_user_args()
	var script: GDScript = load("res://%s.gd" % arguments[0])
	var checks: Rig = script.new()
	add_child(checks)
	await checks.callv(&"run", arguments.slice(1))
	if not checks.has_failed:
		print("passed: ", arguments[0])
	get_tree().quit()
