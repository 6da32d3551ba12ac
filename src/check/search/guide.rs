//! Ranks the mixes of three or four controls, which are too many to measure, by how near to a fault they should come.
//!
//! A gauge gives its strains: one number for each place, which nears 0 as the place nears contact. Shapes add, so the
//! strains of a mix are about the sum of what its controls do alone. A mix is as likely as its worst place.

use super::Search;
use super::domain::{Cause, is_within};
use super::moves::{Setting, Trial};

/// Each end is read at these shares of its travel, since a chord is furthest from its arc halfway.
const SHARES: [f32; 2] = [1.0, 0.5];
/// The places that are kept: those that four controls can strain most.
const MOST_PLACES: usize = 192;
/// The same for the families of controls. This many have 135,751 mixes of four.
const MOST_FAMILIES: usize = 44;

pub(super) struct Guide {
    /// For each place.
    at_rest: Vec<f32>,
    families: Vec<Family>,
}

/// One end of a control, with its sides.
struct Family {
    cause: Cause,
    settings: Vec<Setting>,
    /// For each place, the most that any of the settings adds to its strain, and which of them that is.
    adds: Vec<(f32, usize)>,
}

impl Guide {
    pub fn new(search: &Search<'_>, ends: &[Setting]) -> Self {
        let mut trials = vec![Trial::default()];
        trials.extend(ends.iter().flat_map(|end| SHARES.map(|share| Trial::of([end.scaled(share)]))));
        trials.retain(|trial| search.domain.admits(trial));
        let strains = search.each(&trials, |probe, trial| search.gauge.strains(probe.drive(trial)));
        let at_rest = &strains[0];

        let mut families: Vec<Family> = Vec::new();
        for (trial, strains) in trials.into_iter().zip(&strains).skip(1) {
            let cause = search.domain.cause(&trial.settings);
            let index = families.iter().position(|family| family.cause == cause).unwrap_or(families.len());
            if index == families.len() {
                families.push(Family { cause, settings: Vec::new(), adds: vec![(f32::MIN, 0); at_rest.len()] });
            }
            let family = &mut families[index];
            for (most, added) in family.adds.iter_mut().zip(strains.iter().zip(at_rest).map(|(now, rest)| now - rest)) {
                if added > most.0 {
                    *most = (added, family.settings.len());
                }
            }
            family.settings.extend(trial.settings);
        }

        let utmost = |place: usize| {
            let mut adds: Vec<f32> = families.iter().map(|family| family.adds[place].0.max(0.0)).collect();
            adds.sort_by(|a, b| b.total_cmp(a));
            (at_rest[place] + adds.iter().take(4).sum::<f32>(), place)
        };
        let mut places: Vec<(f32, usize)> = (0..at_rest.len()).map(utmost).collect();
        places.sort_by(|a, b| b.0.total_cmp(&a.0));
        // Neighbours rank alike, so of those that can come to contact an even few are taken.
        let likely = places.iter().take_while(|(strain, _)| *strain > 0.0).count().max(MOST_PLACES);
        let places: Vec<usize> = places.iter().take(likely).step_by(likely / MOST_PLACES).map(|p| p.1).collect();
        families.iter_mut().for_each(|family| family.adds = places.iter().map(|&place| family.adds[place]).collect());
        let most = |family: &Family| family.adds.iter().map(|add| add.0).fold(0.0, f32::max);
        families.sort_by(|a, b| most(b).total_cmp(&most(a)));
        families.truncate(MOST_FAMILIES);
        Self { at_rest: places.iter().map(|&place| at_rest[place]).collect(), families }
    }

    /// The mixes of `size` families, likeliest first, but for those that hold one of the `known` causes.
    pub fn ranked<'a>(&'a self, size: usize, known: &[Cause]) -> impl Iterator<Item = Trial> + use<'a> {
        let mut mixes = Vec::new();
        self.extend(&mut Vec::new(), &self.at_rest, size, known, &mut mixes);
        mixes.sort_by(|a, b| b.0.total_cmp(&a.0));
        mixes.into_iter().map(|(_, place, chosen)| {
            let families = chosen.into_iter().map(|family| &self.families[family]);
            Trial::of(families.map(|family| family.settings[family.adds[place].1].clone()))
        })
    }

    /// Adds each mix that starts with the `chosen` families, with its worst strain and the place of that.
    fn extend(
        &self,
        chosen: &mut Vec<usize>,
        strains: &[f32],
        size: usize,
        known: &[Cause],
        mixes: &mut Vec<(f32, usize, Vec<usize>)>,
    ) {
        if chosen.len() == size {
            let worst = strains.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1));
            return mixes.extend(worst.map(|(place, &strain)| (strain, place, chosen.clone())));
        }
        let so_far: Cause = chosen.iter().flat_map(|&family| self.families[family].cause.clone()).collect();
        for (next, family) in self.families.iter().enumerate().skip(chosen.last().map_or(0, |last| last + 1)) {
            let cause = [&so_far[..], &family.cause].concat();
            let is_twice = family.cause.iter().any(|own| so_far.iter().any(|other| other.0 == own.0));
            if !is_twice && !known.iter().any(|known| is_within(known, &cause)) {
                let strains: Vec<f32> = strains.iter().zip(&family.adds).map(|(strain, add)| strain + add.0).collect();
                chosen.push(next);
                self.extend(chosen, &strains, size, known, mixes);
                chosen.pop();
            }
        }
    }
}
