@tool
extends EditorExportPlugin
## Puts fresh banks in an exported game's pack, and keeps the editor's scripts out.

const Builder := preload("builder.gd")

var _builder: Builder


func _init(builder: Builder = null) -> void:
	_builder = builder


func _get_name() -> String:
	return "Audiograph"


func _export_begin(_features: PackedStringArray, _debug: bool, _path: String, _flags: int) -> void:
	var folder: String = ProjectSettings.get_setting("audiograph/files/banks_folder")
	if not _builder.build_now():
		_fail("The banks could not be built. The output has the reason.")
	elif not FileAccess.file_exists(folder.path_join("main.bank")):
		_fail("There is no main.bank in %s." % folder)
	else:
		for file in DirAccess.get_files_at(folder):
			if file.get_extension() == "bank":
				var path := folder.path_join(file)
				add_file(path, FileAccess.get_file_as_bytes(path), false)


func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
	var script: Script = get_script()
	if path.get_base_dir() == script.resource_path.get_base_dir():
		skip()


func _fail(message: String) -> void:
	var platform := get_export_platform()
	platform.add_message(EditorExportPlatform.EXPORT_MESSAGE_ERROR, "Audiograph", message)
