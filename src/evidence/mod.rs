//! What was read to runs. `log`, `audit` and `objects` each fold one kind of source into facts. `runs`
//! decides which sources are one run, and `attach` adds the other two kinds to a log's run.

mod attach;
mod audit;
mod hash;
pub(crate) mod log;
mod moments;
mod objects;
mod runs;
mod secrets;

pub(crate) use attach::facts::StreamSummary;
pub(crate) use objects::record::{CollectionRecord, ListRequest, NotCollected};
pub(crate) use objects::settings::{SecretValues, default_value, redact_object};
pub(crate) use runs::gather::{gather, gather_texts};
pub use runs::gather::{read, read_from};
pub(crate) use runs::intake::FileFacts;
pub use runs::options::{Merge, ReadOptions};
pub(crate) use runs::path_info::is_another_pods;
pub(crate) use runs::skipped::{SkipReason, Skipped};
pub(crate) use runs::sources::Gathered;
pub(crate) use secrets::Redactor;
