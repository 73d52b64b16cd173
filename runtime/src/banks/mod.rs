//! Loading and unloading banks.

mod bank;
mod engine;
mod error;
mod registry;
mod relay;

pub use bank::Bank;
pub use engine::Loading;
pub use error::BankError;
pub(crate) use registry::Registry;
pub use relay::{BankAssembly, BankSource, RelayedBank};
