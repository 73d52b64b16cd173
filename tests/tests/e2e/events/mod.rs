//! Event logic and voice budgets.

mod budgets;
mod curves;
mod neutral_curves;
mod nodes;
mod releases;
mod seeks;
mod stops;
mod storms;
mod throngs;
