//! The three hairdos.

use crate::cast::Hairdo;
use crate::comb::{Cap, Comb, Lock, Place};
use crate::face::Face;
use crate::mesh::{Mesh, rgb};

pub fn hair(face: &Face) -> Mesh {
    let comb = |colour: u32| Comb { form: &face.form, colour: rgb(colour) };
    let (hair, ties) = (comb(face.who.palette.hair), comb(face.who.palette.shirt));
    match face.who.hairdo {
        Hairdo::Bun => bun(&hair),
        Hairdo::SweptBack => swept_back(&hair),
        Hairdo::Puffs => puffs(&hair, &ties),
    }
}

const fn lock(width: f32, thickness: f32, path: &'static [Place]) -> Lock {
    Lock { path, width, thickness }
}

/// Completes a hairline that runs from the middle of the forehead round the left side to the nape.
fn both_sides(left: &[Place]) -> Vec<Place> {
    let right = left[1..left.len() - 1].iter().rev().map(|&[bearing, elevation]| [-bearing, elevation]);
    left.iter().copied().chain(right).collect()
}

/// Parted on the left, swept across the forehead and gathered high at the back.
fn bun(hair: &Comb) -> Mesh {
    const KNOT: Place = [180.0, 54.0];
    #[rustfmt::skip]
    const HAIRLINE: [Place; 10] = [
        [0.0, 40.0], [24.0, 38.0], [46.0, 27.0], [64.0, 8.0], [74.0, -6.0],
        [88.0, -1.0], [106.0, -12.0], [122.0, -33.0], [150.0, -42.0], [180.0, -43.0],
    ];
    const LOCKS: [Lock; 9] = [
        lock(22.0, 10.0, &[[22.0, 37.0], [-6.0, 35.0], [-38.0, 25.0], [-63.0, 7.0], [-73.0, -24.0]]),
        lock(29.0, 15.5, &[[23.0, 41.0], [-14.0, 43.0], [-56.0, 25.0], [-90.0, 9.0], [-128.0, 18.0], [-166.0, 43.0]]),
        lock(31.0, 17.5, &[[26.0, 49.0], [-20.0, 53.0], [-64.0, 37.0], [-98.0, 25.0], [-132.0, 31.0], [-168.0, 48.0]]),
        lock(32.0, 17.5, &[[32.0, 59.0], [-24.0, 66.0], [-76.0, 51.0], [-118.0, 42.0], [-166.0, 52.0]]),
        lock(34.0, 15.0, &[[46.0, 69.0], [-20.0, 80.0], [-110.0, 65.0], [-170.0, 57.0]]),
        lock(19.0, 9.5, &[[19.0, 38.0], [40.0, 30.0], [57.0, 16.0], [68.0, -2.0], [73.0, -24.0]]),
        lock(31.0, 14.0, &[[20.0, 43.0], [46.0, 35.0], [70.0, 18.0], [98.0, 9.0], [132.0, 20.0], [166.0, 43.0]]),
        lock(37.0, 15.0, &[[23.0, 52.0], [56.0, 45.0], [82.0, 31.0], [110.0, 26.0], [138.0, 34.0], [168.0, 48.0]]),
        lock(40.0, 14.5, &[[30.0, 64.0], [74.0, 58.0], [118.0, 48.0], [168.0, 54.0]]),
    ];
    let hairline = &both_sides(&HAIRLINE);
    let mut mesh = hair.cap(&Cap { hairline, gather: KNOT, ridges: 24, thickness: 7.5, groove: 2.2, quiff: 3.0 });
    LOCKS.iter().for_each(|lock| mesh.append(&hair.lock(lock)));
    mesh.append(&hair.bun(KNOT, 43.0));
    mesh
}

/// Receding at the temples and combed back in a wave, with sideburns.
fn swept_back(hair: &Comb) -> Mesh {
    #[rustfmt::skip]
    const HAIRLINE: [Place; 13] = [
        [0.0, 37.0], [14.0, 39.0], [30.0, 42.0], [45.0, 39.0], [54.0, 27.0], [61.0, 13.0], [73.0, 1.0],
        [90.0, 1.0], [105.0, -9.0], [116.0, -27.0], [134.0, -39.0], [157.0, -43.0], [180.0, -44.0],
    ];
    #[rustfmt::skip]
    const SIDEBURN: [Place; 8] = [
        [64.0, 14.0], [65.5, -1.0], [68.0, -14.0], [71.0, -21.0],
        [77.0, -20.0], [80.0, -8.0], [92.0, 3.0], [80.0, 22.0],
    ];
    let hairline = &both_sides(&HAIRLINE);
    let mut mesh =
        hair.cap(&Cap { hairline, gather: [-172.0, 36.0], ridges: 36, thickness: 8.0, groove: 2.8, quiff: 13.0 });
    let sideburn = Cap { hairline: &SIDEBURN, gather: [75.0, 6.0], ridges: 5, thickness: 3.2, groove: 0.0, quiff: 0.0 };
    mesh.append(&hair.cap(&sideburn).symmetrised());
    mesh
}

/// Parted in the middle and drawn up into two puffs.
fn puffs(hair: &Comb, ties: &Comb) -> Mesh {
    const PUFF: Place = [98.0, 46.0];
    /// The left half: round the face and the ear, then back along the parting.
    #[rustfmt::skip]
    const HAIRLINE: [Place; 15] = [
        [0.5, 38.0], [20.0, 35.0], [43.0, 26.0], [62.0, 8.0], [73.0, -9.0],
        [88.0, -1.0], [106.0, -10.0], [124.0, -30.0], [152.0, -38.0], [179.0, -33.0],
        [180.0, -5.0], [180.0, 30.0], [180.0, 62.0], [0.0, 86.0], [0.0, 58.0],
    ];
    let mut left =
        hair.cap(&Cap { hairline: &HAIRLINE, gather: PUFF, ridges: 17, thickness: 7.5, groove: 2.2, quiff: 0.0 });
    left.append(&hair.puff(PUFF, 36.0));
    left.append(&ties.tie(PUFF, 22.5, 8.5));
    left.append(&left.reflected());
    left
}
