//! Reading audit logs and dumps.

mod audit;
mod audit_forms;
mod dumps;
mod flags;
pub mod platform;
mod secrets;
mod unchecked;
