@tool
extends Node
## Runs [code]audiograph build[/code] whenever the project's sources change.

## The banks on disk are not those that were there before.
signal banks_changed

const COMMAND_SETTING := "audiograph/command"
const POLL_SECONDS := 1.0

var _thread: Thread
var _sources := 0
var _banks := 0
var _problems := ""
var _problems_shown := ""


## The absolute path that one of the settings under [code]audiograph/files[/code] names, or nothing.
static func path_of(setting: String) -> String:
	var path: String = ProjectSettings.get_setting("audiograph/files/" + setting)
	return ProjectSettings.globalize_path(ResourceUID.ensure_path(path)).simplify_path()


func _ready() -> void:
	var settings := EditorInterface.get_editor_settings()
	if not settings.has_setting(COMMAND_SETTING):
		settings.set_setting(COMMAND_SETTING, "audiograph")
	settings.set_initial_value(COMMAND_SETTING, "audiograph", false)
	_hide_sources()
	var timer := Timer.new()
	timer.timeout.connect(_poll)
	add_child(timer)
	timer.start(POLL_SECONDS)
	_poll()


func _exit_tree() -> void:
	_finish()


## Builds on this thread, and returns whether the banks are up to date.
func build_now() -> bool:
	_finish()
	_hide_sources()
	_problems_shown = ""
	var is_ok := _run(_command())
	_announce()
	return is_ok


func _poll() -> void:
	if _thread and _thread.is_alive():
		return
	_finish()
	_announce()
	_thread = Thread.new()
	_thread.start(_run_if_changed.bind(_command()))


func _finish() -> void:
	if _thread:
		_thread.wait_to_finish()
		_thread = null


func _announce() -> void:
	if _problems and _problems != _problems_shown:
		push_error("Audiograph: " + _problems)
	_problems_shown = _problems
	var banks := _stamp(path_of("banks_folder"))
	if banks != _banks:
		_banks = banks
		_hide_sources()
		if FileAccess.file_exists(path_of("banks_folder").path_join("main.bank")):
			banks_changed.emit()
		if FileAccess.file_exists(path_of("constants")):
			var constants := ProjectSettings.localize_path(path_of("constants"))
			EditorInterface.get_resource_filesystem().update_file(constants)


## Godot would otherwise import every recording, and export it beside the banks.
func _hide_sources() -> void:
	var folder := path_of("project_folder")
	var marker := folder.path_join(".gdignore")
	var is_inside := folder.begins_with(ProjectSettings.globalize_path("res://"))
	if is_inside and _has_sources(folder) and not FileAccess.file_exists(marker):
		FileAccess.open(marker, FileAccess.WRITE)


func _command() -> String:
	return EditorInterface.get_editor_settings().get_setting(COMMAND_SETTING)


func _run_if_changed(command: String) -> void:
	var sources := _stamp(path_of("project_folder"))
	if sources != _sources:
		_sources = sources
		_run(command)


## A game with no sources, whose banks come from elsewhere, has nothing to build.
func _run(command: String) -> bool:
	var folder := path_of("project_folder")
	_problems = ""
	if not _has_sources(folder):
		return true
	var arguments: PackedStringArray = ["build", folder, "--quiet", "-o", path_of("banks_folder")]
	if path_of("constants"):
		arguments.append_array(["--gdscript", path_of("constants")])
	# Unlike `OS.execute`, this gives the paths to no shell.
	var process := OS.execute_with_pipe(command, arguments)
	var said: PackedStringArray = []
	var code := -1
	if process:
		var errors: FileAccess = process["stderr"]
		var id: int = process["pid"]
		while errors.get_error() == OK:
			said.append(errors.get_line())
		while OS.is_process_running(id):
			OS.delay_msec(5)
		code = OS.get_process_exit_code(id)
	var text := "\n".join(said).strip_edges()
	if code == 0 and text:
		push_warning("Audiograph: " + text)
	elif code == 1:
		_problems = text
	elif code != 0:
		var advice := "Install it, or give its path in the editor setting " + COMMAND_SETTING
		_problems = 'cannot run "%s". %s.\n%s' % [command, advice, text]
	return code == 0


static func _has_sources(folder: String) -> bool:
	if not DirAccess.dir_exists_absolute(folder):
		return false
	for file in DirAccess.get_files_at(folder):
		if file.get_extension() == "audiograph":
			return true
	for inner in DirAccess.get_directories_at(folder):
		if _has_sources(folder.path_join(inner)):
			return true
	return false


## A number that changes when any file under [param folder] does.
static func _stamp(folder: String) -> int:
	if not DirAccess.dir_exists_absolute(folder):
		return 0
	var parts := []
	for file in DirAccess.get_files_at(folder):
		var time := FileAccess.get_modified_time(folder.path_join(file))
		# Times are in whole seconds, so a file that is new may change again with the same one.
		parts.append([file, time, Time.get_unix_time_from_system() - time < 1.0])
	for inner in DirAccess.get_directories_at(folder):
		parts.append([inner, _stamp(folder.path_join(inner))])
	return parts.hash()
