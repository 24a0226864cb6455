//! Joins files that are named like rotations of one log, if their records really continue each other.
//!
//! For example, `a.log.1` and `a.log.2` stay apart if both were written at the same time.

use std::cmp::Reverse;

use super::history::LogHistory;
use super::signature::{Overlap, Signature};
use crate::evidence::runs::skipped::{SkipReason, Skipped};

/// Two files of one process overlap by at most this many microseconds, since records can be out of order.
const MAX_OVERLAP: i64 = 2_000_000;

struct Piece {
    history: LogHistory,
    signature: Signature,
}

/// Takes one history for each stream, and joins those that are one apiserver's. Also returns the copies.
pub(crate) fn arrange(streams: Vec<LogHistory>) -> (Vec<LogHistory>, Vec<Skipped>) {
    if streams.len() == 1 {
        return (streams, Vec::new());
    }
    let pieces =
        streams.into_iter().map(|history| Piece { signature: Signature::new(&history.summary), history });
    let (mut pieces, duplicates) = without_copies(pieces.collect());
    let reference = pieces.iter().find_map(|piece| piece.signature.begins());
    // Pieces with no times come last.
    pieces.sort_by_key(|piece| {
        piece.signature.begins().zip(reference).map_or(i64::MAX, |(at, zero)| at.since(zero))
    });

    let mut chains: Vec<Vec<Piece>> = Vec::new();
    for piece in pieces {
        match chain_for(&piece, &chains) {
            Some(at) => chains[at].push(piece),
            None => chains.push(vec![piece]),
        }
    }
    (chains.into_iter().filter_map(join).collect(), duplicates)
}

/// Rotated files number in the tens. With more, each is compared only with this many of the others.
const MAX_NEIGHBOURS: usize = 64;

fn without_copies(mut pieces: Vec<Piece>) -> (Vec<Piece>, Vec<Skipped>) {
    pieces.sort_by_cached_key(|piece| {
        (Reverse(piece.signature.records()), piece.history.files[0].to_string().len())
    });
    let (mut kept, mut duplicates) = (Vec::<Piece>::new(), Vec::new());
    for piece in pieces {
        let original = kept.iter().take(MAX_NEIGHBOURS).find(|whole| {
            whole.history.files != piece.history.files && piece.signature.is_copy_of(&whole.signature)
        });
        match original {
            Some(whole) => duplicates.push(Skipped {
                location: piece.history.files[0].clone(),
                reason: SkipReason::Duplicate(whole.history.files[0].to_string()),
                argument: piece.history.argument,
            }),
            None => kept.push(piece),
        }
    }
    (kept, duplicates)
}

/// The index of the chain that shares a file or records with the piece, or else of the latest chain that the
/// piece can continue.
fn chain_for(piece: &Piece, chains: &[Vec<Piece>]) -> Option<usize> {
    let recent = || chains.iter().enumerate().rev().take(MAX_NEIGHBOURS);
    let is_same_log = |earlier: &Piece| {
        earlier.history.files == piece.history.files
            || earlier.signature.overlap(&piece.signature) == Overlap::Same
    };
    let same_log = recent().find(|(_, chain)| chain.iter().rev().take(MAX_NEIGHBOURS).any(is_same_log));
    same_log.or_else(|| recent().find(|(_, chain)| continues(piece, chain))).map(|(at, _)| at)
}

fn continues(piece: &Piece, chain: &[Piece]) -> bool {
    // One process cannot write two logs at once.
    let is_concurrent = |earlier: &Piece| match earlier.signature.overlap(&piece.signature) {
        Overlap::Different(length) => length > MAX_OVERLAP || piece.history.has_start(),
        Overlap::None | Overlap::Same => false,
    };
    // A cluster is created only once, so two files that both show that are two runs. The exception is one pod's
    // files, since a pod can restart on a wiped etcd.
    let is_from_one_pod = piece.history.path_info.is_from_one_pod
        || chain.iter().any(|earlier| earlier.history.path_info.is_from_one_pod);
    let creates_again =
        || piece.history.creates_cluster() && chain.iter().any(|earlier| earlier.history.creates_cluster());
    !chain.iter().rev().take(MAX_NEIGHBOURS).any(is_concurrent) && (is_from_one_pod || !creates_again())
}

fn join(mut chain: Vec<Piece>) -> Option<LogHistory> {
    chain.sort_by(|a, b| a.history.files.cmp(&b.history.files));
    chain.into_iter().map(|piece| piece.history).reduce(|mut history, later| {
        history.join(later);
        history
    })
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::evidence::runs::logs::history::tests::{BRING_UP, history};

    /// The files of each history.
    fn arranged(files: &[(&str, &[(u32, &str)])]) -> Vec<String> {
        let streams = files.iter().map(|(path, events)| history(path, events)).collect();
        arrange(streams).0.iter().map(|history| history.files.iter().join(" ")).sorted().collect()
    }

    fn later(by: u32) -> [(u32, &'static str); 5] {
        BRING_UP.map(|(at, message)| (at + by, message))
    }

    #[test]
    fn files_that_continue_each_other_are_one() {
        assert_eq!(arranged(&[("a.log", &BRING_UP[3..]), ("a.log.1", &BRING_UP[..3])]), ["a.log a.log.1"]);
        assert_eq!(arranged(&[("a.log", &BRING_UP[1..]), ("a.log.1", &BRING_UP[..3])]), ["a.log a.log.1"]);
        assert_eq!(arranged(&[("a.log", &later(60)[..1]), ("a.log.1", &BRING_UP)]), ["a.log a.log.1"]);
    }

    #[test]
    fn files_written_at_once_are_two() {
        assert_eq!(arranged(&[("a.log.1", &BRING_UP), ("a.log.2", &later(1)[..3])]), ["a.log.1", "a.log.2"]);
        assert_eq!(arranged(&[("a.log.1", &BRING_UP), ("a.log.2", &later(1)[2..])]), ["a.log.1", "a.log.2"]);
    }

    #[test]
    fn two_first_starts_are_two_unless_they_are_one_pods() {
        let (second, third) = (later(100), later(200));
        assert_eq!(
            arranged(&[
                ("a.log.1", &BRING_UP),
                ("a.log.2", &second[..3]),
                ("a.log.3", &second[3..]),
                ("a.log.4", &third)
            ]),
            ["a.log.1", "a.log.2 a.log.3", "a.log.4"]
        );
        assert_eq!(
            arranged(&[("previous.log", &BRING_UP), ("current.log", &second)]),
            ["current.log previous.log"]
        );
    }

    #[test]
    fn a_shorter_copy_is_reported() {
        let (histories, duplicates) =
            arrange(vec![history("a.log", &BRING_UP[..4]), history("a.log.gz", &BRING_UP)]);
        assert_eq!(histories.len(), 1);
        let skipped =
            duplicates.into_iter().map(|file| (file.location.to_string(), file.reason)).collect_vec();
        assert_eq!(skipped, [("a.log".to_owned(), SkipReason::Duplicate("a.log.gz".to_owned()))]);
    }
}
