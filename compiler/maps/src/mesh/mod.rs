//! The triangles of a glTF, GLB or OBJ file, with the names of what they belong to.

mod gltf;
mod obj;

use std::path::Path;

use audiograph_acoustics::point::Point;

use crate::Error;

/// The extensions of the files that can be read.
pub const EXTENSIONS: &[&str] = &["glb", "gltf", "obj"];
/// The most triangles of a mesh, each instance counted.
pub const MAX_TRIANGLES: usize = 5_000_000;
const MAX_OBJECTS: usize = 1_000_000;

/// A soup of triangles, in the file's own units.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// In the axes of the whole scene.
    pub triangles: Vec<Triangle>,
    /// What they belong to.
    pub objects: Vec<Object>,
}

/// One face.
#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    /// In either order, since a face blocks from both sides.
    pub corners: [Point; 3],
    /// An index into [`Mesh::objects`].
    pub object: u32,
}

/// The triangles of one object that have one material.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object {
    /// Its own name, and then those of the groups or nodes around it.
    pub names: Vec<String>,
    /// The name of the shape that it may share with other objects.
    pub mesh: Option<String>,
    /// The name of its material in the file.
    pub material: Option<String>,
}

impl Mesh {
    /// Reads a file, and any buffers that it names.
    pub fn read(path: &Path) -> Result<Self, Error> {
        match extension(path).as_str() {
            "obj" => Self::from_obj(&read(path)?),
            "gltf" | "glb" => Self::from_gltf(&read(path)?, path.parent().unwrap_or(path)),
            _ => Err(Error::new("it is not a glTF, GLB or OBJ file", "export the map as .glb")),
        }
    }

    /// Reads an OBJ file's bytes.
    pub fn from_obj(bytes: &[u8]) -> Result<Self, Error> {
        obj::read(&encoding_rs::UTF_8.decode(bytes).0)
    }

    /// Reads a glTF or GLB file's bytes. Its buffers are named from `folder`.
    pub fn from_gltf(bytes: &[u8], folder: &Path) -> Result<Self, Error> {
        gltf::read(bytes, folder)
    }

    /// The other files that reading one needs, named from its folder.
    pub fn buffers(path: &Path) -> Result<Vec<String>, Error> {
        if matches!(extension(path).as_str(), "gltf" | "glb") { gltf::buffers(&read(path)?) } else { Ok(Vec::new()) }
    }

    fn add_object(&mut self, object: Object) -> Result<(), Error> {
        if self.objects.len() == MAX_OBJECTS {
            return Err(Error::too_much(format!("it has more than {MAX_OBJECTS} objects")));
        }
        self.objects.push(object);
        Ok(())
    }

    /// Adds a triangle to the last object.
    fn add(&mut self, corners: [Point; 3]) -> Result<(), Error> {
        if !corners.as_flattened().iter().all(|it| it.is_finite()) {
            return Err(Error::damaged("a vertex is not a finite number"));
        }
        if self.triangles.len() == MAX_TRIANGLES {
            return Err(too_many_triangles());
        }
        self.triangles.push(Triangle { corners, object: self.objects.len() as u32 - 1 });
        Ok(())
    }
}

fn too_many_triangles() -> Error {
    Error::too_much(format!("it has more than {MAX_TRIANGLES} triangles"))
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let bytes = std::fs::read(path).map_err(|error| Error::new(error.to_string(), ""))?;
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(Error::new("it is a Git LFS pointer, and not the mesh", "run `git lfs pull`"));
    }
    Ok(bytes)
}
