use crate::describe::asset;

/// A file of events and maps that the game loads and unloads as one. Those that no bank lists are in `"main"`, with the mix.
#[asset]
pub struct BankRule {
    /// Its events, by name or glob, as in `"forest/**"`. If two banks list an event, the more specific entry wins.
    pub events: Vec<String>,
    /// Its maps, chosen in the same way.
    pub maps: Vec<String>,
    /// The most that it may take.
    pub budget: BankBudget,
}

/// The most that a bank may take, in millions of bytes. Going over fails the build.
#[asset]
#[derive(Copy)]
pub struct BankBudget {
    /// The size of its file.
    #[field(range = 0..=1e9)]
    pub size_mb: Option<f64>,
    /// The memory that its audio takes once loaded.
    #[field(range = 0..=1e9)]
    pub memory_mb: Option<f64>,
}
