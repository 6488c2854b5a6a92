//! Solving with a symmetric, positive definite matrix.

/// The lower triangle `L` for which `L Lᵀ` is the matrix.
pub struct Cholesky {
    rows: Vec<Vec<f64>>,
}

impl Cholesky {
    /// Takes the matrix's lower triangle: row `i` holds columns 0 to `i`.
    pub fn new(mut rows: Vec<Vec<f64>>) -> Cholesky {
        for i in 0..rows.len() {
            let (above, rest) = rows.split_at_mut(i);
            let row = &mut rest[0];
            for (j, other) in above.iter().enumerate() {
                row[j] = (row[j] - dot(&row[..j], other)) / other[j];
            }
            row[i] = (row[i] - dot(&row[..i], row)).sqrt();
        }
        Cholesky { rows }
    }

    /// The vector that the matrix turns into `target`.
    pub fn solve(&self, target: &[f64]) -> Vec<f64> {
        let mut solution = Vec::with_capacity(target.len());
        for (i, (row, value)) in self.rows.iter().zip(target).enumerate() {
            solution.push((value - dot(&solution, row)) / row[i]);
        }
        for (i, row) in self.rows.iter().enumerate().rev() {
            solution[i] /= row[i];
            let found = solution[i];
            solution.iter_mut().zip(&row[..i]).for_each(|(value, factor)| *value -= factor * found);
        }
        solution
    }

    /// `vectorᵀ · matrix · vector`.
    pub fn quadratic_form(&self, vector: &[f64]) -> f64 {
        let mut half = vec![0.0; vector.len()];
        for (row, value) in self.rows.iter().zip(vector) {
            half.iter_mut().zip(row).for_each(|(sum, factor)| *sum += factor * value);
        }
        dot(&half, &half)
    }
}

/// Over the length of the shorter vector.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
