//! Reading audit logs and dumps.

mod audit;
mod audit_forms;
mod dumps;
mod flags;
mod images;
pub mod platform;
mod secrets;
mod static_pods;
mod unchecked;
