extends "rig.gd"


func run() -> void:
	await _a_game_with_no_banks_goes_on()
	await _wrong_names_are_quoted()
	await _bad_banks_are_refused()
	Audiograph.post(&"tone")
	expect((await tick(4)).x > 0.17, "the errors silenced the mixer")


func _refused(code: Error, wanted: Error, words: String) -> void:
	var message := Audiograph.get_last_error()
	expect(code == wanted and words in message, [error_string(code), message, words])


func _a_game_with_no_banks_goes_on() -> void:
	ProjectSettings.set_setting("audiograph/files/banks_folder", "res://nowhere")
	var emitter := AudiographEmitter3D.new()
	add_child(emitter)
	_refused(emitter.post(&"hit").get_error(), ERR_FILE_NOT_FOUND, "res://nowhere/main.bank")
	expect(await tick(2) == Vector2.ZERO, "sound from nowhere")
	emitter.free()
	ProjectSettings.set_setting("audiograph/files/banks_folder", "res://banks")
	expect(Audiograph.start() == OK, "it did not start")


func _wrong_names_are_quoted() -> void:
	var wrong := Audiograph.post(&"hït")
	_refused(wrong.get_error(), ERR_DOES_NOT_EXIST, 'no event "hït"')
	expect(not wrong.is_playing() and wrong.stop() == OK, "a refused post is not harmless")
	await wrong.ended
	await Audiograph.post(&"nor this").ended
	_refused(Audiograph.post(&"level/music").get_error(), ERR_UNAVAILABLE, 'needs bank "level"')
	_refused(Audiograph.set_parameter(&"surface", "mud"), ERR_DOES_NOT_EXIST, 'no label "mud"')
	_refused(Audiograph.set_parameter(&"rpm", NAN), ERR_INVALID_PARAMETER, "not a finite number")
	_refused(Audiograph.set_parameter(&"rpm", self), ERR_INVALID_PARAMETER, "must be a number")
	_refused(Audiograph.post_at(&"hit", 3).get_error(), ERR_INVALID_PARAMETER, "a Vector3")
	_refused(Audiograph.post_with(&"hit", {"at": 1}).get_error(), ERR_INVALID_PARAMETER, '"at"')
	_refused(Audiograph.set_map(&"moon"), ERR_DOES_NOT_EXIST, 'no map "moon"')
	var outside := AudiographEmitter2D.new()
	_refused(outside.post(&"hit").get_error(), ERR_UNCONFIGURED, "only in the tree")
	outside.free()
	var zone := AudiographZone3D.new()
	zone.name = "Loft"
	zone.zone = &"attic"
	add_child(zone)
	expect(Audiograph.get_last_error() == 'Loft: there is no zone "attic"', "a wrong zone")


func _bad_banks_are_refused() -> void:
	_refused(Audiograph.load_bank(&"missing"), ERR_FILE_NOT_FOUND, "res://banks/missing.bank")
	_refused(Audiograph.load_bank(&"flipped"), ERR_FILE_CORRUPT, "checksum")
	_refused(Audiograph.unload_bank(&"level"), ERR_UNAVAILABLE, "not loaded")
	Audiograph.load_bank_in_background(&"short")
	expect(await Audiograph.bank_loaded == [&"short", ERR_FILE_CORRUPT], "a short bank loaded")
	Audiograph.load_bank_in_background(&"level")
	expect(await Audiograph.bank_loaded == [&"level", OK], "a sound bank did not load")
	# The game quits while this streams.
	expect(Audiograph.post(&"level/music").is_playing(), "its event cannot be posted")
