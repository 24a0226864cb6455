//! Finds the klog records, audit events and objects in a file, whatever wraps them.
//!
//! `open` unpacks folders and archives down to plain texts. `cut` divides a text into blocks at record
//! boundaries. `unwrap` strips the wrappers from each line, such as a CRI prefix or a collector's JSON, and
//! `forms` has the syntax of those. Each of these folders uses only the later ones.
//!
//! One file may hold the logs of several pods. Each writer is an [`Origin`], and its records are a stream. The
//! caller supplies a [`Summarize`], which keeps a summary of each stream. Summaries can be merged, so blocks are
//! scanned in parallel.

mod cache;
mod cut;
mod forms;
mod location;
mod open;
mod origin;
mod part;
mod record;
mod stamp;
mod unwrap;
mod utf8;
pub(crate) mod yaml_limits;

pub(crate) use cache::MessageCache;
pub(crate) use cut::text::ScannedFile;
pub(crate) use forms::documents::audit::AUDIT_EVENT;
pub(crate) use forms::fields::logfmt::unquote;
pub(crate) use location::Location;
pub(crate) use open::container::Reader;
pub(crate) use open::exclusion::Exclusion;
pub(crate) use open::failure::describe;
pub(crate) use open::growing::GrowingFile;
pub(crate) use open::listing::{STDIN, Unlistable, list};
pub(crate) use origin::{NamedProgram, Origin};
pub(crate) use part::{AuditForm, Flaw, Part, Slot, Syntax};
pub(crate) use record::{CountedRecord, Level, Record, Summarize, UNKNOWN_SOURCE};
pub(crate) use stamp::{DAY, Stamp};
pub(crate) use unwrap::non_log::NonLog;
pub(crate) use utf8::lossy_text;
