//! Bytes to records: finds the klog records in whatever wraps them.
//!
//! `source` lists files, `container` opens archives and `text` decodes what is inside. A text is cut
//! into `blocks` at record boundaries, and a `scanner` strips each block's wrappers and hands its
//! records to one [`Fold`] per [`Origin`]. Folds merge, so blocks are scanned in parallel.

mod blocks;
mod clean;
mod container;
mod cri;
mod document;
mod entry;
mod json;
mod klog;
mod lane;
mod layout;
mod logfmt;
mod origin;
mod prefix;
mod record;
mod router;
mod scanner;
mod section;
mod source;
mod stamp;
mod strays;
mod streams;
mod table;
mod text;
mod zip;
mod zstd;

pub(crate) use container::{Member, Reading};
pub(crate) use layout::Lookalike;
pub(crate) use logfmt::unquote;
pub(crate) use origin::{Origin, says_apiserver};
pub(crate) use record::{Fold, Level, Record, UNKNOWN_SOURCE};
pub(crate) use source::{STDIN, describe, list};
pub(crate) use stamp::{DAY, Stamp};
pub(crate) use text::Growing;
