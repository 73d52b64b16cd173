//! glTF 2, as text or as GLB. Only the shapes are read, so textures may be missing or in any format.

use std::{array::from_fn, fs::File, io::Read, path::Path};

use audiograph_acoustics::point::Point;
use gltf::{
    Accessor, Document, Gltf, Node, Primitive, Semantic,
    accessor::{DataType, Dimensions, Item, Iter},
    buffer::Source,
    mesh::Mode,
    scene::Transform,
};

use super::{MAX_TRIANGLES, Mesh, Object, too_many_triangles};
use crate::Error;

/// The extensions that store vertices in another form.
const COMPRESSIONS: [(&str, &str); 4] = [
    ("KHR_draco_mesh_compression", "Draco"),
    ("EXT_meshopt_compression", "meshopt"),
    ("KHR_meshopt_compression", "meshopt"),
    ("KHR_mesh_quantization", "quantisation"),
];
const MAX_DEPTH: usize = 256;

/// Columns.
type Matrix = [[f32; 4]; 4];

struct Reader<'a> {
    document: &'a Document,
    buffers: Vec<Vec<u8>>,
    mesh: Mesh,
    /// Those of the nodes that it is within, outermost first. A node may have none.
    names: Vec<Option<&'a str>>,
    is_visited: Vec<bool>,
}

pub(super) fn read(bytes: &[u8], folder: &Path) -> Result<Mesh, Error> {
    let (document, mut embedded) = parse(bytes)?;
    let load = |buffer: gltf::Buffer<'_>| match buffer.source() {
        Source::Bin => embedded.take().ok_or_else(|| Error::damaged("its binary part is missing")),
        Source::Uri(uri) => load(uri, buffer.length(), folder),
    };
    let buffers = document.buffers().map(load).collect::<Result<_, _>>()?;
    let is_visited = vec![false; document.nodes().len()];
    let mut reader = Reader { document: &document, buffers, mesh: Mesh::default(), names: Vec::new(), is_visited };
    let identity = from_fn(|column| from_fn(|row| f32::from(row == column)));
    for node in document.default_scene().or(document.scenes().next()).iter().flat_map(gltf::Scene::nodes) {
        reader.node(node, &identity)?;
    }
    Ok(reader.mesh)
}

pub(super) fn buffers(bytes: &[u8]) -> Result<Vec<String>, Error> {
    let root = parse(bytes)?.0.into_json();
    Ok(root
        .buffers
        .into_iter()
        .filter_map(|it| it.uri)
        .filter(|uri| !uri.starts_with("data:"))
        .map(|uri| file_of(&uri))
        .collect())
}

fn parse(bytes: &[u8]) -> Result<(Document, Option<Vec<u8>>), Error> {
    let parsed = match bytes {
        [b'g', b'l', b'T', b'F', _, _, _, _, a, b, c, d, ..] => match u32::from_le_bytes([*a, *b, *c, *d]) as usize {
            length if length < 12 || length > bytes.len() => return Err(Error::damaged("it is cut short")),
            _ => Gltf::from_slice_without_validation(bytes),
        },
        _ => Gltf::from_slice_without_validation(encoding_rs::UTF_8.decode(bytes).0.as_bytes()),
    };
    let Gltf { document, blob } = parsed.map_err(Error::damaged)?;
    let mut root = document.into_json();
    if let Some((_, name)) = COMPRESSIONS.iter().find(|it| root.extensions_required.iter().any(|used| used == it.0)) {
        let message = format!("its vertices are compressed with {name}, which cannot be read");
        return Err(Error::new(message, "export it with mesh compression turned off"));
    }
    root.extensions_required.clear();
    root.animations.clear();
    // The crate's own check looks these up before it checks them.
    let mut attributes = root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|it| it.attributes.values());
    if attributes.any(|index| index.value() >= root.accessors.len()) {
        return Err(Error::damaged("a mesh names an accessor that does not exist"));
    }
    Ok((Document::from_json(root).map_err(Error::damaged)?, blob))
}

fn file_of(uri: &str) -> String {
    percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into()
}

fn load(uri: &str, length: usize, folder: &Path) -> Result<Vec<u8>, Error> {
    if let Ok(data) = data_url::DataUrl::process(uri) {
        return data.decode_to_vec().map(|it| it.0).map_err(|_| Error::damaged("an embedded buffer is not Base64"));
    }
    let (file, mut bytes) = (file_of(uri), Vec::new());
    let read = File::open(folder.join(&file)).and_then(|file| file.take(length as u64).read_to_end(&mut bytes));
    let hint = "keep the .bin file beside the .gltf, or export one .glb";
    match read {
        Ok(count) if count == length => Ok(bytes),
        Ok(count) => Err(Error::new(format!("its buffer {file:?} has {count} bytes, and should have {length}"), hint)),
        Err(error) => Err(Error::new(format!("its buffer {file:?} cannot be read: {error}"), hint)),
    }
}

impl<'a> Reader<'a> {
    fn node(&mut self, node: Node<'a>, outer: &Matrix) -> Result<(), Error> {
        if std::mem::replace(&mut self.is_visited[node.index()], true) {
            return Err(Error::damaged("its nodes do not form a tree"));
        }
        if self.names.len() == MAX_DEPTH {
            return Err(Error::too_much(format!("its nodes are nested more than {MAX_DEPTH} deep")));
        }
        let matrix = multiply(outer, &node.transform().matrix());
        self.names.push(node.name());
        if let Some(mesh) = node.mesh() {
            let names = self.names.iter().rev().copied().flatten().map(String::from);
            let (names, instances) = (Vec::from_iter(names), self.instances(&node, &matrix)?);
            for primitive in mesh.primitives() {
                let material = primitive.material().name().map(String::from);
                self.mesh.add_object(Object { names: names.clone(), mesh: mesh.name().map(String::from), material })?;
                let triangles = self.triangles(&primitive)?;
                for (matrix, corners) in
                    instances.iter().flat_map(|it| triangles.iter().map(move |corners| (it, corners)))
                {
                    self.mesh.add(corners.map(|corner| apply(matrix, corner)))?;
                }
            }
        }
        node.children().try_for_each(|child| self.node(child, &matrix))?;
        self.names.pop();
        Ok(())
    }

    /// Where a node's mesh stands: once, or as `EXT_mesh_gpu_instancing` says.
    fn instances(&self, node: &Node<'_>, matrix: &Matrix) -> Result<Vec<Matrix>, Error> {
        let Some(extension) = node.extension_value("EXT_mesh_gpu_instancing") else { return Ok(vec![*matrix]) };
        let accessor = |name: &str| self.document.accessors().nth(extension["attributes"][name].as_u64()? as usize);
        let vectors =
            |name| accessor(name).map_or(Ok(Vec::new()), |it| self.items(it, DataType::F32, Dimensions::Vec3));
        let (places, scales): (Vec<Point>, Vec<Point>) = (vectors("TRANSLATION")?, vectors("SCALE")?);
        let turns =
            accessor("ROTATION").map_or(Ok(Vec::new()), |it| self.items(it, DataType::F32, Dimensions::Vec4))?;
        let own = |index: usize| Transform::Decomposed {
            translation: places.get(index).copied().unwrap_or_default(),
            rotation: turns.get(index).copied().unwrap_or([0.0, 0.0, 0.0, 1.0]),
            scale: scales.get(index).copied().unwrap_or([1.0; 3]),
        };
        Ok((0..places.len().max(scales.len()).max(turns.len()))
            .map(|index| multiply(matrix, &own(index).matrix()))
            .collect())
    }

    fn triangles(&self, primitive: &Primitive<'_>) -> Result<Vec<[Point; 3]>, Error> {
        let Some(positions) = primitive.get(&Semantic::Positions) else { return Ok(Vec::new()) };
        let vertices: Vec<Point> = self.items(positions, DataType::F32, Dimensions::Vec3)?;
        let indices: Vec<u32> = match primitive.indices().map(|it| (it.data_type(), it)) {
            None => (0..vertices.len() as u32).collect(),
            Some((kind @ DataType::U8, it)) => {
                self.items::<u8>(it, kind, Dimensions::Scalar)?.into_iter().map(u32::from).collect()
            }
            Some((kind @ DataType::U16, it)) => {
                self.items::<u16>(it, kind, Dimensions::Scalar)?.into_iter().map(u32::from).collect()
            }
            Some((_, it)) => self.items(it, DataType::U32, Dimensions::Scalar)?,
        };
        let corners: Option<Vec<Point>> = indices.iter().map(|&index| vertices.get(index as usize).copied()).collect();
        let corners = corners.ok_or_else(|| Error::damaged("a face names a vertex that does not exist"))?;
        Ok(match primitive.mode() {
            Mode::Triangles => corners.as_chunks().0.to_vec(),
            Mode::TriangleStrip => corners.windows(3).map(|it| [it[0], it[1], it[2]]).collect(),
            Mode::TriangleFan => corners.windows(2).skip(1).map(|it| [corners[0], it[0], it[1]]).collect(),
            _ => Vec::new(),
        })
    }

    fn items<T: Item>(&self, accessor: Accessor<'_>, kind: DataType, shape: Dimensions) -> Result<Vec<T>, Error> {
        if accessor.count() > 3 * MAX_TRIANGLES {
            return Err(too_many_triangles());
        }
        let fault = Error::damaged(format!("accessor {} does not fit its buffer or its use", accessor.index()));
        // The crate trusts these, and would panic.
        let is_view = |view: gltf::buffer::View<'_>, offset: usize, size: usize| {
            [view.offset(), view.length(), offset].iter().all(|&it| it <= u32::MAX as usize)
                && view.stride().is_none_or(|it| it >= size)
        };
        let is_sparse = |it: gltf::accessor::sparse::Sparse<'_>| {
            (1..=accessor.count()).contains(&it.count())
                && is_view(it.indices().view(), it.indices().offset(), 4)
                && is_view(it.values().view(), it.values().offset(), accessor.size())
        };
        let is_sound = (accessor.data_type(), accessor.dimensions()) == (kind, shape)
            && accessor.view().is_none_or(|view| is_view(view, accessor.offset(), accessor.size()))
            && accessor.sparse().is_none_or(is_sparse);
        match accessor.count() {
            _ if !is_sound => Err(fault),
            0 => Ok(Vec::new()),
            count => {
                let items = Iter::new(accessor, |buffer| self.buffers.get(buffer.index()).map(Vec::as_slice));
                let mut found = Vec::new();
                items.ok_or(fault)?.take(count).for_each(|item| found.push(item));
                Ok(found)
            }
        }
    }
}

fn multiply(a: &Matrix, b: &Matrix) -> Matrix {
    from_fn(|column| from_fn(|row| (0..4).map(|k| a[k][row] * b[column][k]).sum()))
}

fn apply(matrix: &Matrix, point: Point) -> Point {
    from_fn(|row| matrix[0][row] * point[0] + matrix[1][row] * point[1] + matrix[2][row] * point[2] + matrix[3][row])
}
