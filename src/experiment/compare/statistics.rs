//! Means, quantiles and confidence intervals.

/// Student's t for a two-sided interval of 95%, from each number of degrees of freedom on.
/// Between two entries the larger factor is taken, which errs on the wide side.
#[rustfmt::skip]
const T_95: [(usize, f64); 16] = [
    (1, 12.706), (2, 4.303), (3, 3.182), (4, 2.776), (5, 2.571), (6, 2.447), (7, 2.365), (8, 2.306),
    (9, 2.262), (11, 2.201), (14, 2.145), (19, 2.093), (24, 2.064), (29, 2.045), (49, 2.010), (99, 1.984),
];

pub fn mean(samples: &[f64]) -> f64 {
    samples.iter().sum::<f64>() / samples.len() as f64
}

/// Half the width of the 95% confidence interval of the mean. It takes two samples.
pub fn margin(samples: &[f64]) -> Option<f64> {
    let freedom = samples.len().checked_sub(1)?;
    let &(_, t) = T_95.iter().rfind(|&&(least, _)| least <= freedom)?;
    let mean = mean(samples);
    let variance = samples.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / freedom as f64;
    Some(t * (variance / samples.len() as f64).sqrt())
}

/// The value that `share` of the `sorted` ones do not exceed, by the nearest rank.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    sorted[((share * sorted.len() as f64).ceil() as usize).clamp(1, sorted.len()) - 1]
}

/// One figure over another, measured once or in several rounds.
#[derive(Clone)]
pub struct Ratio {
    /// The logarithm of each round's ratio. What slows a whole round cancels in it.
    logarithms: Vec<f64>,
}

impl Ratio {
    /// `None` if there is nothing to divide by.
    pub fn of(ours: &[f64], base: &[f64]) -> Option<Ratio> {
        let is_sound = !base.is_empty() && ours.len() == base.len() && base.iter().all(|&figure| figure > 0.0);
        is_sound.then(|| Ratio { logarithms: ours.iter().zip(base).map(|(ours, base)| (ours / base).ln()).collect() })
    }

    /// Round by round, so that it has an interval too.
    pub fn geometric_mean(ratios: &[&Ratio]) -> Option<Ratio> {
        let rounds = ratios.iter().map(|ratio| ratio.logarithms.len()).min()?;
        let of_round = |round| mean(&ratios.iter().map(|ratio| ratio.logarithms[round]).collect::<Vec<_>>());
        Some(Ratio { logarithms: (0..rounds).map(of_round).collect() })
    }

    pub fn value(&self) -> f64 {
        mean(&self.logarithms).exp()
    }

    /// `None` for a count, which has no noise, and for the base itself.
    pub fn interval(&self) -> Option<(f64, f64)> {
        let factor = margin(&self.logarithms).filter(|&margin| margin > 0.0)?.exp();
        Some((self.value() / factor, self.value() * factor))
    }

    pub fn is_within_noise(&self) -> bool {
        self.interval().is_some_and(|(low, high)| (low..=high).contains(&1.0))
    }
}

impl std::fmt::Display for Ratio {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Some((low, high)) = self.interval() else { return write!(out, "{:.3}", self.value()) };
        let mark = if self.is_within_noise() { "~" } else { "" };
        write!(out, "{mark}{:.3} [{low:.3}, {high:.3}]", self.value())
    }
}
