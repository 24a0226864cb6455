//! Picks the assembler for each record, by the section of the file that it is in, and by its labels or prefix.

use hashbrown::HashMap;

use super::assembler::Assembler;
use super::streams;
use super::streams::ScannedBlock;
use crate::input::forms::fields::Fields;
use crate::input::forms::wrappers::prefix;
use crate::input::origin::Origin;
use crate::input::record::Summarize;

/// The origin from a section's heading, and that from a label. The first is `None` in a section that began in
/// an earlier block.
type SectionAndLabel = (Option<Origin>, Origin);

#[derive(Default)]
pub(super) struct Router<F> {
    newest_first: bool,
    assemblers: Vec<(SectionAndLabel, Assembler<F>)>,
    index: HashMap<SectionAndLabel, usize>,
    section: Option<Origin>,
    /// The index of the last assembler. `chosen_by` has the labels and the prefix that chose it.
    current: Option<usize>,
    chosen_by: [Vec<u8>; 4],
    is_unlabelled: bool,
    /// An error that ends the reading of the file, such as a limit that was passed.
    pub failure: Option<String>,
}

impl<F: Summarize> Router<F> {
    pub fn new(newest_first: bool) -> Self {
        Self { newest_first, ..Self::default() }
    }

    pub fn begin_section(&mut self, origin: Origin) {
        (self.section, self.current) = (Some(origin), None);
    }

    /// Whether this section has had no line yet.
    pub fn is_section_empty(&self) -> bool {
        self.current.is_none()
    }

    /// Whether a line with no header could be part of a record.
    pub fn wants_continuations(&self) -> bool {
        self.newest_first
            || self.assemblers.len() > 1
            || self.assemblers.iter().any(|(_, assembler)| assembler.awaits_lines())
    }

    pub fn has_records(&self) -> bool {
        self.assemblers.iter().any(|(_, assembler)| assembler.has_records())
    }

    pub fn overflow(&self) -> Option<String> {
        self.failure.clone().or_else(|| self.assemblers[self.current?].1.summary().overflow())
    }

    /// The last assembler and its index, if it was chosen by a line with no prefix or labels.
    #[inline(always)]
    pub fn plain_assembler(&mut self) -> Option<(usize, &mut Assembler<F>)> {
        self.current.filter(|_| self.is_unlabelled).map(|index| (index, &mut self.assemblers[index].1))
    }

    #[inline(always)]
    pub fn assembler(&mut self, prefix: &[u8], labelled_by: Option<&Fields>) -> &mut Assembler<F> {
        let index = match (self.current, prefix, labelled_by) {
            (Some(index), [], None) if self.is_unlabelled => index,
            _ => self.look_up(prefix, labelled_by),
        };
        &mut self.assemblers[index].1
    }

    fn look_up(&mut self, prefix: &[u8], labelled_by: Option<&Fields>) -> usize {
        let [cluster, instance, component] = labelled_by.map_or([&[][..]; 3], Fields::labels);
        let names = [cluster, instance, component, prefix::untimed(prefix)];
        let is_same =
            names.iter().zip(&self.chosen_by).all(|(a, b)| a.len() == b.len() && (a.is_empty() || a == b));
        if let Some(index) = self.current.filter(|_| is_same) {
            return index;
        }
        for (kept, name) in self.chosen_by.iter_mut().zip(names) {
            kept.clear();
            kept.extend_from_slice(name);
        }
        let key =
            (self.section.clone(), labelled_by.map_or_else(|| prefix::origin(names[3]), Fields::origin));
        let index = self.index.get(&key).copied().unwrap_or_else(|| self.open(key));
        (self.current, self.is_unlabelled) = (Some(index), names.iter().all(|name| name.is_empty()));
        index
    }

    fn open(&mut self, key: SectionAndLabel) -> usize {
        if let Some(failure) = streams::too_many_streams(self.assemblers.len()) {
            self.failure = Some(failure);
            return 0;
        }
        self.index.insert(key.clone(), self.assemblers.len());
        self.assemblers.push((key, Assembler::new(self.newest_first)));
        self.assemblers.len() - 1
    }

    pub fn finish(self, lines: u64) -> ScannedBlock<F> {
        let has_records = self.has_records();
        let summaries = self
            .assemblers
            .into_iter()
            .map(|((section, label), assembler)| (section, label, assembler.finish()))
            .collect();
        ScannedBlock {
            summaries,
            lines,
            last_section: self.section,
            failure: self.failure,
            has_records,
            damage: None,
        }
    }
}
