@tool
extends RefCounted
## Writes a scene's static meshes into the Audiograph project, as a map.

const IGNORED := &"audiograph_ignore"
const NOTICE := "// Exported from Godot, which writes it again only while it is unedited: %s\n"

var _lines: PackedStringArray = []
var _vertex_count := 0
var _doors: PackedStringArray = []
var _problem := ""


## Writes [code]maps/NAME.obj[/code] and a source for it. Returns why not, or nothing.
func write(scene: Node, map: String, project: String) -> String:
	if not _is_plain(map):
		return 'name the map with letters, digits, "_" and "-" alone; it is "%s"' % map
	_add(scene, scene.name, "")
	if _problem or _vertex_count == 0:
		return _problem if _problem else "the scene has no static meshes"
	var folder := project.path_join("maps")
	var path := folder.path_join(map)
	DirAccess.make_dir_recursive_absolute(folder)
	if not _save(path + ".obj", "\n".join(_lines) + "\n"):
		return "cannot write in " + folder
	return _write_source(path + ".audiograph", map)


## A source that has been edited is left alone.
func _write_source(path: String, map: String) -> String:
	var old := FileAccess.get_file_as_string(path) if FileAccess.file_exists(path) else ""
	old = old.replace("\r\n", "\n")
	if old and old != _with_notice(old.substr(old.find("\n") + 1)):
		for door in _doors:
			if '"%s"' % door not in old:
				return 'wrote the mesh, but %s has your edits: add "%s" to its doors' % [path, door]
		return ""
	var doors := ", ".join(Array(_doors).map(func(it: String) -> String: return '"%s": ()' % it))
	var source := '(maps: {"%s": (file: "maps/%s.obj", doors: {%s})})\n' % [map, map, doors]
	return "" if _save(path, _with_notice(source)) else "cannot write " + path


static func _with_notice(source: String) -> String:
	return NOTICE % source.sha256_text().left(8) + source


## Objects are named by their paths, but all that is under a door by the door's name.
func _add(node: Node, path: String, door: String) -> void:
	var placed := node as Node3D
	var moves := node is AnimatableBody3D or (node is PhysicsBody3D and node is not StaticBody3D)
	if node.is_in_group(IGNORED) or (placed and not placed.visible) or (moves and not door):
		return
	if node is AudiographDoor:
		door = node.get("door")
		if not _is_plain(door):
			_problem = '%s: name the door with letters, digits, "_" and "-" alone' % path
		elif door not in _doors:
			_doors.append(door)
	var parts := _meshes_of(node)
	for index in range(0, parts.size(), 2):
		var place: Transform3D = parts[index]
		var mesh: Mesh = parts[index + 1]
		_add_mesh(door if door else path, mesh, placed.global_transform * place)
	for child in node.get_children():
		_add(child, path.path_join(child.name), door)


## Transforms and meshes, in turn.
static func _meshes_of(node: Node) -> Array:
	var instance := node as MeshInstance3D
	if instance:
		return [Transform3D.IDENTITY, instance.mesh] if instance.mesh and not instance.skin else []
	var shape := node as CSGShape3D
	if shape:
		return shape.get_meshes() if shape.is_root_shape() else []
	var grid := node as GridMap
	return grid.get_meshes() if grid else []


func _add_mesh(object: String, mesh: Mesh, place: Transform3D) -> void:
	_lines.append("o " + "_".join(object.strip_escapes().split(" ")))
	var corners := place * mesh.get_faces()
	for corner in corners:
		_lines.append("v %.4f %.4f %.4f" % [corner.x, corner.y, corner.z])
	for first in range(_vertex_count + 1, _vertex_count + corners.size(), 3):
		_lines.append("f %d %d %d" % [first, first + 2, first + 1])
	_vertex_count += corners.size()


static func _is_plain(name: String) -> bool:
	return RegEx.create_from_string(r"\A[\p{L}\p{N}_-]+\z").search(name) != null


static func _save(path: String, text: String) -> bool:
	var file := FileAccess.open(path, FileAccess.WRITE)
	return file and file.store_string(text)
