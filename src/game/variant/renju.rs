//! Renju, as Gomocup's judge plays it: X needs exactly five, and may not make certain shapes.

use super::{Look, RuleSet, check_five_in_a_row};
use crate::game::{Cell, Mark, Outcome, Point, Position, Rules, RulesError, Size};

const FREE_CELLS_AT_A_TIE: usize = 25;

/// No shape through a stone depends on a point further from it than this.
const REACH: usize = 5;

pub struct Renju;

impl RuleSet for Renju {
    fn explain(&self) -> &'static str {
        "X may not make a row of six or more, two fours or two open threes with one move, \
         unless it also makes five."
    }

    fn default_size(&self) -> Size {
        Size::GOMOKU
    }

    fn check_board(&self, rules: Rules) -> Result<(), RulesError> {
        if rules.exact {
            return Err(RulesError::RenjuExact);
        }
        check_five_in_a_row(rules, 6)
    }

    fn describe(&self, _rules: Rules) -> String {
        "renju".into()
    }

    fn look(&self) -> Look {
        Look::Stones
    }

    fn forbids(&self, position: &Position, cell: Cell) -> Option<String> {
        // The smallest forbidden shape has five stones.
        let is_early = position.moves().len() < 8;
        if is_early || position.turn() == Mark::O || position.cells()[cell].is_some() {
            return None;
        }
        let shape = match shape_at(position, &[], position.size().point(cell))? {
            Shape::Five => return None,
            Shape::Overline => "an overline (six or more in a row)",
            Shape::DoubleFour => "a double four (two fours at once)",
            Shape::DoubleThree => "a double three (two open threes at once)",
        };
        Some(format!("it makes {shape}, which renju bans for X"))
    }

    fn is_race_to_a_row(&self) -> bool {
        true
    }

    fn makes_row_along(&self, position: &Position, from: Point, step: Point, mark: Mark) -> bool {
        let length = 1 + position.run(from, step, mark).count();
        length == 5 || (length > 5 && mark == Mark::O)
    }

    fn outcome_without_a_row(&self, position: &Position) -> Option<Outcome> {
        let is_over = free_cells(position) <= FREE_CELLS_AT_A_TIE;
        (is_over || position.first_legal_move().is_none()).then_some(Outcome::Tie)
    }

    fn explain_end(&self, position: &Position) -> Option<String> {
        Some(match free_cells(position) {
            ..=FREE_CELLS_AT_A_TIE => format!("Renju ends with {FREE_CELLS_AT_A_TIE} cells left."),
            _ => "Every free cell is forbidden to X.".into(),
        })
    }
}

fn free_cells(position: &Position) -> usize {
    position.cells().len() - position.moves().len()
}

/// In order of precedence: a five wins, whatever else it makes.
enum Shape {
    Five,
    Overline,
    DoubleFour,
    DoubleThree,
}

/// What an X at `at` makes, if there are also X stones on the points in `supposed`.
fn shape_at(position: &Position, supposed: &[Point], at: Point) -> Option<Shape> {
    let steps = position.size().directions();
    let lines: [Line; 4] = std::array::from_fn(|way| Line::new(position, supposed, at, steps[way]));
    if lines.iter().any(|line| line.length() == 5) {
        return Some(Shape::Five);
    }
    if lines.iter().any(|line| line.length() > 5) {
        return Some(Shape::Overline);
    }
    if lines.iter().map(Line::fours).sum::<usize>() > 1 {
        return Some(Shape::DoubleFour);
    }
    if lines.iter().filter(|line| line.ways_to_an_open_four().next().is_some()).count() < 2 {
        return None;
    }
    // A three is real only if the stone that makes it an open four makes none of these shapes.
    let supposed = [supposed, &[at]].concat();
    let is_real_three = |&(line, &step): &(&Line, &Point)| {
        let mut points = line.ways_to_an_open_four().map(|index| point_on(at, step, index));
        points.any(|point| shape_at(position, &supposed, point).is_none())
    };
    (lines.iter().zip(steps).filter(is_real_three).count() > 1).then_some(Shape::DoubleThree)
}

fn point_on(middle: Point, step: Point, index: usize) -> Point {
    [0, 1, 2].map(|axis| middle[axis] + (index as i64 - REACH as i64) * step[axis])
}

/// The points around an X along one direction, a bit each, with that X at index `REACH`.
#[derive(Clone, Copy)]
struct Line {
    stones: u16,
    free: u16,
}

impl Line {
    fn new(position: &Position, supposed: &[Point], middle: Point, step: Point) -> Line {
        let mut line = Line { stones: 1 << REACH, free: 0 };
        for index in (0..=2 * REACH).filter(|&index| index != REACH) {
            let point = point_on(middle, step, index);
            match position.size().cell(point).map(|cell| position.cells()[cell]) {
                Some(Some(Mark::X)) => line.stones |= 1 << index,
                Some(None) if supposed.contains(&point) => line.stones |= 1 << index,
                Some(None) => line.free |= 1 << index,
                Some(Some(Mark::O)) | None => {}
            }
        }
        line
    }

    /// The unbroken stones below and above the middle.
    fn neighbours(&self) -> [usize; 2] {
        let below = self.stones << (u16::BITS as usize - REACH);
        [below.leading_ones() as usize, (self.stones >> (REACH + 1)).trailing_ones() as usize]
    }

    fn length(&self) -> usize {
        let [below, above] = self.neighbours();
        below + 1 + above
    }

    /// Each free point at an end of the unbroken row, and the line with a stone there.
    fn extensions(self) -> impl Iterator<Item = (usize, Line)> {
        let [below, above] = self.neighbours();
        let ends = REACH.checked_sub(below + 1).into_iter().chain([REACH + above + 1]);
        ends.filter(move |index| self.free >> index & 1 == 1).map(move |index| {
            (index, Line { stones: self.stones | 1 << index, free: self.free & !(1 << index) })
        })
    }

    fn ways_to_five(&self) -> usize {
        self.extensions().filter(|(_, line)| line.length() == 5).count()
    }

    fn is_open_four(&self) -> bool {
        self.length() == 4 && self.ways_to_five() == 2
    }

    /// One line can hold two, as `X.XXX.X` does.
    fn fours(&self) -> usize {
        if self.is_open_four() { 1 } else { self.ways_to_five() }
    }

    fn ways_to_an_open_four(&self) -> impl Iterator<Item = usize> {
        self.extensions().filter(|(_, line)| line.is_open_four()).map(|(index, _)| index)
    }
}
