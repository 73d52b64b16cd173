//! Groups of arguments that several commands take.

mod material;
mod outputs;
mod project;

pub(crate) use material::MaterialArgs;
pub(crate) use outputs::{OutputArgs, SpanArgs};
pub(crate) use project::ProjectArgs;
