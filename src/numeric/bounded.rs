//! The least of a quadratic within a box, by the active-set method of Stark and Parker, "Bounded-Variable Least-Squares:
//! an Algorithm and Applications", 1995.

use nalgebra::{DMatrix, DVector};

/// `xᵀ matrix x - 2 linearᵀ x`, which is a sum of squares less a constant. The matrix is positive definite.
#[derive(Clone, Debug)]
pub(crate) struct Quadratic {
    pub matrix: DMatrix<f64>,
    pub linear: DVector<f64>,
}

impl Quadratic {
    pub fn at(&self, x: &DVector<f64>) -> f64 {
        x.dot(&(&self.matrix * x - 2.0 * &self.linear))
    }

    /// The search starts from `x`, and is short if that is near. Each variable has its lower and its upper bound.
    pub fn least(&self, bounds: &[[f64; 2]], mut x: DVector<f64>) -> DVector<f64> {
        x.iter_mut().zip(bounds).for_each(|(x, [low, high])| *x = x.max(*low).min(*high));
        let mut free: Vec<usize> = (0..x.len()).filter(|&i| bounds[i][0] < x[i] && x[i] < bounds[i][1]).collect();
        // Rounding can send a variable that was just freed straight back. It then waits until another has moved.
        let mut refused: Vec<usize> = Vec::new();
        for _ in 0..4 * x.len() + 4 {
            let before = x.clone();
            self.settle(bounds, &mut x, &mut free);
            if x != before {
                refused.clear();
            }
            let downhill = &self.linear - &self.matrix * &x;
            let has_room = |&i: &usize| if downhill[i] > 0.0 { x[i] < bounds[i][1] } else { x[i] > bounds[i][0] };
            let gain = |i: usize| downhill[i].powi(2) / self.matrix[(i, i)];
            let held = (0..x.len()).filter(|i| !free.contains(i) && !refused.contains(i)).filter(has_room);
            let Some(best) = held.max_by(|&a, &b| gain(a).total_cmp(&gain(b))) else { break };
            free.push(best);
            refused.push(best);
        }
        x
    }

    /// Goes to the least over the `free` variables. One that meets a bound on the way stays there.
    fn settle(&self, bounds: &[[f64; 2]], x: &mut DVector<f64>, free: &mut Vec<usize>) {
        while !free.is_empty() {
            let downhill = (&self.linear - &self.matrix * &*x).select_rows(&*free);
            let Some(factors) = self.matrix.select_rows(&*free).select_columns(&*free).cholesky() else { return };
            let step = factors.solve(&downhill);
            let wall = |place: usize| bounds[free[place]][usize::from(step[place] > 0.0)];
            let room =
                |place: usize| if step[place] == 0.0 { f64::MAX } else { (wall(place) - x[free[place]]) / step[place] };
            let first = (0..free.len()).min_by(|&a, &b| room(a).total_cmp(&room(b))).unwrap_or(0);
            let (share, end) = (room(first).min(1.0), wall(first));
            for (&i, by) in free.iter().zip(&step) {
                x[i] = (x[i] + by * share).max(bounds[i][0]).min(bounds[i][1]);
            }
            if share == 1.0 {
                return;
            }
            x[free.remove(first)] = end;
        }
    }
}

#[cfg(test)]
mod tests {
    use clarabel::algebra::CscMatrix;
    use clarabel::solver::{DefaultSettings, DefaultSolver, IPSolver, NonnegativeConeT, SolverStatus};

    use super::*;

    /// The same problem by an interior-point method.
    fn by_clarabel(quadratic: &Quadratic, bounds: &[[f64; 2]]) -> DVector<f64> {
        let size = bounds.len();
        let rows = |count: usize, entry: &dyn Fn(usize, usize) -> f64| {
            CscMatrix::from(&Vec::from_iter((0..count).map(|i| Vec::from_iter((0..size).map(|j| entry(i, j))))))
        };
        let upper = rows(size, &|i, j| if i <= j { quadratic.matrix[(i, j)] } else { 0.0 });
        let walls = rows(2 * size, &|i, j| if i / 2 == j { [-1.0, 1.0][i % 2] } else { 0.0 });
        let ends: Vec<f64> = bounds.iter().flat_map(|&[low, high]| [-low, high]).collect();
        let settings = DefaultSettings { verbose: false, tol_gap_abs: 1e-11, tol_gap_rel: 1e-11, ..Default::default() };
        let (linear, cones) = (-&quadratic.linear, [NonnegativeConeT(2 * size)]);
        let mut solver = DefaultSolver::new(&upper, linear.as_slice(), &walls, &ends, &cones, settings).unwrap();
        solver.solve();
        assert_eq!(solver.solution.status, SolverStatus::Solved);
        solver.solution.x.into()
    }

    #[test]
    fn it_agrees_with_an_interior_point_solver() {
        let mut random = fastrand::Rng::with_seed(5);
        let (mut worst, mut at_bounds, mut clamped) = (0.0_f64, 0, 0.0_f64);
        for _ in 0..100 {
            let size = random.usize(1..=40);
            // The columns share a part, as shapes of one mouth do.
            let shared = DVector::from_fn(60, |_, _| 2.0 * random.f64());
            let columns = DMatrix::from_fn(60, size, |row, _| shared[row] + random.f64() - 0.5);
            let wanted = &columns * DVector::from_fn(size, |_, _| 2.5 * random.f64() - 1.0);
            let quadratic = Quadratic { matrix: columns.tr_mul(&columns), linear: columns.tr_mul(&wanted) };
            let bounds: Vec<[f64; 2]> =
                (0..size).map(|_| [[0.0, 1.0], [-1.0, 1.0], [-1.0, 0.0]][random.usize(..3)]).collect();
            let ours = quadratic.least(&bounds, DVector::from_fn(size, |_, _| random.f64() - 0.5));
            let theirs = by_clarabel(&quadratic, &bounds);
            assert!(ours.iter().zip(&bounds).all(|(x, [low, high])| (low..=high).contains(&x)));
            worst = worst.max((&ours - &theirs).amax());
            at_bounds += ours.iter().zip(&bounds).filter(|(x, ends)| ends.contains(x)).count();
            let unbounded = quadratic.matrix.clone().cholesky().unwrap().solve(&quadratic.linear);
            clamped = clamped
                .max((unbounded.map_with_location(|i, _, x| x.clamp(bounds[i][0], bounds[i][1])) - theirs).amax());
        }
        println!("bounded: {worst:.1e} from Clarabel, with {at_bounds} variables at bounds; by clamping, {clamped:.2}");
        assert!(worst < 1e-4 && at_bounds > 300 && clamped > 0.1);
    }
}
