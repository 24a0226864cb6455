//! Follows all the arguments of a watch, and leaves out the files of an earlier bring-up.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use super::Watch;
use super::pipe::PipeMessage;
use super::source::Source;
use crate::error::Error;
use crate::evidence::{Gathered, gather_texts};
use crate::model::{Run, words};

/// Files that were last written this long before the watch began are of an earlier bring-up.
const MIN_OLD_AGE: Duration = Duration::from_secs(300);

pub(super) struct FollowedInputs<'a> {
    watch: &'a Watch<'a>,
    sources: Vec<Source>,
    sender: SyncSender<(usize, PipeMessage)>,
    messages: Receiver<(usize, PipeMessage)>,
    /// How old the files were, if they were left out for their age.
    age: Option<Duration>,
    /// Nothing counts until the apiserver starts again.
    needs_start: bool,
}

impl<'a> FollowedInputs<'a> {
    /// Reads what is there. If all of it is old, the watch goes on as if `--new-start` had been given.
    pub fn open(watch: &'a Watch<'a>) -> Self {
        let (sender, messages) = sync_channel(16);
        let sources = watch.paths.iter().map(|path| Source::new(path, watch.new_start)).collect();
        let mut inputs = Self { watch, sources, sender, messages, age: None, needs_start: watch.new_start };
        inputs.poll();
        // The age of the logs decides, if there are any. A dump may be new though its cluster is old.
        let last_write = inputs.sources.iter().filter_map(Source::last_write).max();
        let Some(last_write) = last_write.filter(|_| !inputs.sources.iter().any(Source::is_pipe)) else {
            return inputs;
        };
        inputs.age = last_write.time.elapsed().ok().filter(|&age| age >= MIN_OLD_AGE);
        if inputs.age.is_some() {
            inputs.needs_start |= last_write.is_log;
            inputs.sources = watch.paths.iter().map(|path| Source::new(path, true)).collect();
            inputs.poll();
        }
        inputs
    }

    /// Reads what is new, and says whether anything was.
    pub fn poll(&mut self) -> bool {
        let mut has_grown = false;
        for (index, source) in self.sources.iter_mut().enumerate() {
            has_grown |= source.poll(index, &self.sender);
        }
        has_grown
    }

    /// Receives from the pipes for this long, or until one of them closes.
    pub fn wait(&mut self, time: Duration) {
        let until = Instant::now() + time;
        while let Some(Ok((index, message))) =
            until.checked_duration_since(Instant::now()).map(|left| self.messages.recv_timeout(left))
        {
            self.sources[index].receive(message);
            if self.sources[index].has_ended() {
                break;
            }
        }
    }

    pub fn awaits_start(&self) -> bool {
        self.needs_start && !self.sources.iter().any(Source::has_new_start)
    }

    pub fn gather(&self) -> Gathered<Run> {
        let texts = self.sources.iter().filter(|_| !self.awaits_start()).map(Source::texts);
        gather_texts(texts.collect(), self.watch.read)
    }

    pub fn have_ended(&self) -> bool {
        self.sources.iter().all(Source::has_ended)
    }

    /// Whether there is an error that waiting will not fix.
    pub fn have_failed(&self) -> bool {
        self.sources.iter().any(Source::has_failed)
    }

    /// Why some arguments gave nothing.
    pub fn failures(&self) -> Vec<Error> {
        let left_out = match self.age {
            Some(age) => format!(
                "what it holds is from an earlier bring-up, last written {} before the watch began; to judge that, drop --follow",
                words::time(age)
            ),
            None => "--new-start leaves out what was there before the watch began".to_owned(),
        };
        let mut failures = Vec::new();
        for source in &self.sources {
            let own = source.failures();
            if own.is_empty() && self.awaits_start() {
                let cause = format!("kube-apiserver did not start in the time allowed; {left_out}");
                failures.push(Error::log(source.name(), cause));
            } else if own.is_empty() && source.has_nothing_new() {
                let cause = format!("nothing new came in the time allowed; {left_out}");
                failures.push(Error::log(source.name(), cause));
            }
            failures.extend(own);
        }
        failures
    }
}
