//! All that is kept of one stream of a text, whatever it holds.

use jiff::Timestamp;

use super::attachment::Attachment;
use crate::evidence::audit::summary::AuditSummary;
use crate::evidence::log::summary::Summary;
use crate::evidence::objects::batches::DumpReader;
use crate::input::{AuditForm, CountedRecord, Part, Record, ScannedFile, Stamp, Summarize};

#[derive(Debug, Clone, Default)]
pub(crate) struct StreamSummary {
    log: Summary,
    audit: Option<Box<AuditSummary>>,
    dump: Option<Box<DumpReader>>,
}

impl Summarize for StreamSummary {
    #[inline]
    fn add(&mut self, record: &Record<'_>) -> Option<CountedRecord> {
        self.log.add(record)
    }

    #[inline]
    fn add_again(&mut self, folded: CountedRecord, stamp: Stamp, line: u64) -> Option<()> {
        self.log.add_again(folded, stamp, line)
    }

    fn add_events(&mut self, form: AuditForm, text: &[u8], line: u64) {
        self.audit.get_or_insert_default().add(form, text, line);
    }

    fn add_part(&mut self, part: &Part<'_>) {
        self.dump.get_or_insert_default().add(part);
    }

    fn date(&mut self, stamp: Stamp, instant: Timestamp) {
        self.log.date(stamp, instant);
    }

    fn merge(&mut self, later: Self) {
        self.log.merge(later.log);
        if let Some(audit) = later.audit {
            self.audit.get_or_insert_default().merge(*audit);
        }
        // A text's documents are read in one go, so only one fold has them.
        self.dump = self.dump.take().or(later.dump);
    }

    fn shift_lines(&mut self, by: u64) {
        self.log.shift_lines(by);
        self.audit.iter_mut().for_each(|audit| audit.shift(0, by));
    }

    fn overflow(&self) -> Option<String> {
        self.log.overflow()
    }
}

impl StreamSummary {
    pub fn has_dump(&self) -> bool {
        self.dump.is_some()
    }

    pub fn has_objects(&self) -> bool {
        self.dump.is_some() || self.audit.is_some()
    }

    pub fn has_records(&self) -> bool {
        self.log.records > 0
    }

    /// A text that was read for its log alone, which spares parsing events and objects.
    pub fn from_log(
        ScannedFile { location, streams, non_log, failure }: ScannedFile<Summary>,
    ) -> ScannedFile<Self> {
        let streams =
            streams.into_iter().map(|(origin, log)| (origin, Self { log, ..Self::default() })).collect();
        ScannedFile { location, streams, non_log, failure }
    }
}

/// Separates a text into its logs, and its audit logs and dumps.
pub(crate) fn separate(text: ScannedFile<StreamSummary>) -> (ScannedFile<Summary>, Vec<Attachment>) {
    let (mut streams, mut attachments) = (Vec::new(), Vec::new());
    for (origin, StreamSummary { log, audit, dump }) in text.streams {
        let is_only_log = audit.is_none() && dump.is_none();
        attachments.extend(audit.and_then(|audit| Attachment::from_audit(&text.location, &origin, *audit)));
        attachments
            .extend(dump.and_then(|dump| Attachment::from_dump(&text.location, &origin, dump.finish())));
        if is_only_log || log.records > 0 || log.has(|_| true) {
            streams.push((origin, log));
        }
    }
    (
        ScannedFile { location: text.location, streams, non_log: text.non_log, failure: text.failure },
        attachments,
    )
}
