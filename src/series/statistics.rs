//! Robust estimates, which one outlier cannot move.

use itertools::Itertools;

/// The median difference between two draws from a normal distribution, in its standard deviations.
const MEDIAN_DIFFERENCE: f64 = 0.9539;
/// With more pairs than this, the difference of the two medians is used in place of the median of all
/// differences.
const MOST_PAIRS: usize = 2_500;

pub(super) fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values = values.into_iter().collect_vec();
    let (count, middle) = (values.len(), values.len().checked_sub(1)? / 2);
    let (_, &mut lower, above) = values.select_nth_unstable_by(middle, f64::total_cmp);
    let upper = above.iter().copied().reduce(f64::min).filter(|_| count % 2 == 0);
    Some(upper.map_or(lower, |upper| lower.midpoint(upper)))
}

/// The median of sorted values, less the one at `rank`. There must be two or more.
pub(super) fn median_without(sorted: &[f64], rank: usize) -> f64 {
    let at = |index: usize| sorted[if index < rank { index } else { index + 1 }];
    let count = sorted.len() - 1;
    at((count - 1) / 2).midpoint(at(count / 2))
}

/// How far `new` lies above `old`: the Hodges–Lehmann estimate.
pub(super) fn shift(old: &[f64], new: &[f64]) -> Option<f64> {
    if old.len() * new.len() > MOST_PAIRS {
        return Some(median(new.iter().copied())? - median(old.iter().copied())?);
    }
    median(old.iter().cartesian_product(new).map(|(old, new)| new - old))
}

/// Estimates the standard deviation from differences between values that should be equal.
pub(super) fn spread(differences: impl IntoIterator<Item = f64>) -> Option<f64> {
    Some(median(differences.into_iter().map(f64::abs))? / MEDIAN_DIFFERENCE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn medians_are_exact() {
        assert_eq!(
            [median([]), median([3.0, 9.0, 1.0]), median([4.0, 1.0, 9.0, 2.0])],
            [None, Some(3.0), Some(3.0)]
        );
        assert_eq!(
            [0, 1, 2, 3].map(|rank| median_without(&[1.0, 2.0, 4.0, 9.0], rank)),
            [4.0, 4.0, 2.0, 2.0]
        );
    }

    #[test]
    fn one_wild_value_does_not_move_a_shift() {
        assert_eq!(shift(&[1.0, 1.0, 1.0], &[3.0, 3.0, 500.0]), Some(2.0));
    }
}
