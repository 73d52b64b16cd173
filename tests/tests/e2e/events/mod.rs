//! Event logic and voice budgets.

mod budgets;
mod curves;
mod nodes;
mod releases;
mod storms;
