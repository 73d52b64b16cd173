//! End-to-end tests. They are modules of one binary, so that the workspace is linked once.

mod api;
mod asking;
mod banks;
mod damaged_banks;
mod device;
mod dialogue;
mod effects;
mod events;
mod frozen;
mod hosting;
mod importing;
mod journal;
mod live;
mod maps;
mod mix;
mod music;
#[expect(dead_code, reason = "that it compiles is the test")]
#[path = "../../fixtures/api_1/program.rs"]
mod program_of_api_1;
#[expect(dead_code, reason = "that it compiles is the test")]
#[path = "../../fixtures/api_2/program.rs"]
mod program_of_api_2;
mod properties;
mod resampling;
mod rig;
mod sample;
mod shaping;
mod silence;
mod space;
mod state;
mod streams;
mod time_travel;
