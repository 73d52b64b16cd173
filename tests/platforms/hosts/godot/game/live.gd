extends "rig.gd"
## Edits a source while [code]audiograph watch[/code] runs, and waits for the tone to drop by 12 dB.


func run(source: String) -> void:
	Audiograph.post(&"tone")
	var before := await tick(4)
	var text := FileAccess.get_file_as_string(source)
	var file := FileAccess.open(source, FileAccess.WRITE)
	file.store_string(text.replace("volume_db: 5),", "volume_db: -7),"))
	file.close()
	var after := before
	while absf(linear_to_db(after.x / before.x) + 12) > 0.1 and Time.get_ticks_msec() < 120_000:
		OS.delay_msec(10)
		after = await tick()
	expect(absf(linear_to_db(after.x / before.x) + 12) <= 0.1, [before, after])
