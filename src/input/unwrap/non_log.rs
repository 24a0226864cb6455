//! Recognises a text that is not a log by its first bytes.

use memchr::memmem;

use crate::input::forms::documents::dump::{self, DocumentContent};
use crate::input::forms::documents::{audit, client};
use crate::input::forms::lines::lines_with_ends;

/// What a file is, if it is not a log. Error messages use this.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum NonLog {
    Empty,
    /// The file has only the error of the tool that should have fetched a log.
    ClientError,
    AuditLog,
    Dump,
    /// What `kubectl get` or `helm list` prints without `-o json`.
    Table,
    Baseline,
    BinaryJournal,
}

impl NonLog {
    /// How many bytes of a file are examined.
    pub const SAMPLE: usize = 4096;

    pub(crate) fn detect(head: &[u8]) -> Option<Self> {
        let head = &head[..head.len().min(Self::SAMPLE)];
        let has = |text: &str| memmem::find(head, text.as_bytes()).is_some();
        if head.trim_ascii().is_empty() {
            Some(Self::Empty)
        } else if is_client_error(head) {
            Some(Self::ClientError)
        } else if head.starts_with(b"LPKSHHRH") {
            Some(Self::BinaryJournal)
        } else if audit::may_be_in(head)
            && ((audit::begins_in(head) && has("auditID"))
                || audit::is_legacy(head)
                || audit::is_nested_in(head))
        {
            Some(Self::AuditLog)
        } else if let Some(content) = dump::content(head, true) {
            Some(if content == DocumentContent::Objects { Self::Dump } else { Self::AuditLog })
        } else if client::is_table(head) {
            Some(Self::Table)
        } else if head.starts_with(b"schema:") || has("\nschema:") {
            Some(Self::Baseline)
        } else {
            None
        }
    }
}

/// Whether every line is one that kubectl, crictl or docker prints when it gets no log.
fn is_client_error(head: &[u8]) -> bool {
    let mut lines = lines_with_ends(head).map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    lines.all(client::is_error)
}
