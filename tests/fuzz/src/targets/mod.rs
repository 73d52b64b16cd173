//! Each target has its seeds, its way of changing an input, and what it does with one.

mod audio;
mod bank;
mod journal;
mod lines;
mod link;
mod mesh;
mod scene;
mod source;
mod state;
mod tracker;

pub struct Target {
    pub name: &'static str,
    pub seeds: fn() -> Vec<Vec<u8>>,
    pub mutate: fn(&mut Vec<u8>, &mut fastrand::Rng),
    pub run: fn(&[u8]),
}

macro_rules! targets {
    ($($module:ident),*) => {
        &[$(Target { name: stringify!($module), seeds: $module::seeds, mutate: $module::mutate, run: $module::run }),*]
    };
}

pub const TARGETS: &[Target] = targets![audio, bank, journal, lines, link, mesh, scene, source, state, tracker];
