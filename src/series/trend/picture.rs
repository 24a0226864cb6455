//! The data for a finding's sparkline and chart.

use std::ops::Range;

use itertools::Itertools;

use crate::series::statistics::median;

/// With more runs, each character of a sparkline stands for several.
const WIDEST: usize = 30;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

#[derive(Debug, Clone)]
pub(crate) enum Picture {
    /// Pairs of a run's index and seconds: the measured times, and the corners of the fitted line.
    Times { measured: Vec<(usize, f64)>, fitted: Vec<(usize, f64)> },
    /// The runs that lack something or have a problem.
    Bad(Vec<Range<usize>>),
    /// The runs that have something new.
    New(Vec<Range<usize>>),
}

impl Picture {
    /// Divides the runs evenly among at most `most` cells.
    pub fn cells(runs: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
        let count = runs.min(most);
        (0..count).map(move |cell| cell * runs / count..(cell + 1) * runs / count)
    }

    /// The first run of the cell that lies in one of the `marked` ranges, which are sorted.
    pub fn first_marked(marked: &[Range<usize>], cell: &Range<usize>) -> Option<usize> {
        let next = marked.get(marked.partition_point(|block| block.end <= cell.start))?;
        (next.start < cell.end).then(|| next.start.max(cell.start))
    }

    pub fn sparkline(&self, runs: usize) -> String {
        let marks = |marked: &[Range<usize>], sign: char| {
            let character = |cell| if Self::first_marked(marked, &cell).is_some() { sign } else { '·' };
            Self::cells(runs, WIDEST).map(character).collect()
        };
        match self {
            Self::Bad(marked) => marks(marked, '×'),
            Self::New(marked) => marks(marked, '+'),
            Self::Times { measured, .. } => {
                let from = |run: usize| measured.partition_point(|(own, _)| *own < run);
                let within = |cell: Range<usize>| {
                    measured[from(cell.start)..from(cell.end)].iter().map(|(_, time)| *time)
                };
                bars(&Self::cells(runs, WIDEST).map(|cell| median(within(cell))).collect_vec())
            }
        }
    }
}

fn bars(times: &[Option<f64>]) -> String {
    let (low, high) = times.iter().flatten().copied().minmax().into_option().unwrap_or_default();
    // The lowest bar stands for at most half of the highest, so that noise does not look like a cliff.
    let low = low.min(high / 2.0);
    let bar = |time: f64| BARS[(((time - low) / (high - low) * 7.0).round() as usize).min(7)];
    times.iter().map(|time| time.map_or('_', bar)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sparkline_shows_gaps_and_keeps_a_lone_mark() {
        let times = Picture::Times { measured: vec![(0, 10.0), (1, 45.0), (3, 80.0)], fitted: Vec::new() };
        assert_eq!(times.sparkline(4), "▁▅_█");
        assert_eq!(
            Picture::Bad(vec![0..1, 5_000..5_001]).sparkline(10_000),
            "×··············×··············"
        );
    }
}
