//! Decoding, shaping and encoding, on files that the tests write and on the small ones in `tests/files`.

mod containers;
mod damage;
mod dialects;
mod formats;
mod impulses;
mod joined;
mod modules;
mod pages;
mod rules;
mod support;
mod tags;
mod tracker;
