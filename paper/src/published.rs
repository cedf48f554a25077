//! The paper's data sets, and the figures that it gives for them.

use crate::trial::{Algorithm, Mode, Share, Start};

/// The rows of Tables I and II. The last one is not in the paper.
pub const ROWS: [Algorithm; 7] = [
    Algorithm(Start::Asso, Mode::Online),
    Algorithm(Start::Asso, Mode::Refined),
    Algorithm(Start::Mdl, Mode::Online),
    Algorithm(Start::Mdl, Mode::Refined),
    Algorithm(Start::Panda, Mode::Online),
    Algorithm(Start::Panda, Mode::Refined),
    Algorithm(Start::Adaptive, Mode::Online),
];

/// The columns of the tables.
pub const COLUMNS: [Share; 4] = [Share(1, 3), Share(1, 2), Share(2, 3), Share::ALL];

/// The paper's part of a table, by [`ROWS`] and [`COLUMNS`]. Each ends where the paper has no more figures.
#[derive(Clone, Copy, Debug)]
pub struct Figures(&'static [&'static [f64]]);

/// A run that did not finish.
const NONE: f64 = f64::NAN;

impl Figures {
    /// The figure for this row and column, if the paper has one.
    pub fn get(self, algorithm: Algorithm, given: Share) -> Option<f64> {
        let row = self.0.get(ROWS.iter().position(|&row| row == algorithm)?)?;
        row.get(COLUMNS.iter().position(|&column| column == given)?).copied().filter(|figure| !figure.is_nan())
    }
}

/// A matrix from the HetRec 2011 collection.
#[derive(Clone, Copy, Debug)]
pub struct DataSet {
    /// Its name in the paper.
    pub name: &'static str,
    /// Its file in `DBMF_DATA`.
    pub file: &'static str,
    /// Additions between two refinements.
    pub refine_every: u64,
    /// Table I.
    pub errors: Figures,
    /// Table II.
    pub relative: Figures,
    /// Table III.
    pub competitive: Figures,
    /// Table IV.
    pub seconds: Figures,
}

/// In the paper's order.
pub const DATA_SETS: [DataSet; 3] = [DELICIOUS, LASTFM, MOVIELENS];

/// Users and the bookmarks that they tagged.
pub const DELICIOUS: DataSet = DataSet {
    name: "Delicious",
    file: "delicious.tsv",
    refine_every: 1000,
    errors: Figures(&[
        &[7201., 7115., 7068., 6935.],
        &[7133., 7060., 7028.],
        &[7629., 7420., 7545., 7629.],
        &[7583., 7376., 7514.],
        &[7717., 7717., 7717., 7717.],
        &[7717., 7717., 7717.],
    ]),
    relative: Figures(&[
        &[0.9821, 0.9733, 0.9631],
        &[0.9689, 0.9590, 0.9475],
        &[0.9994, 0.9876, 0.9969],
        &[0.9905, 0.9762, 0.9848],
        &[0.9994, 1.0000, 1.0000],
        &[0.9994, 1.0000, 1.0000],
    ]),
    competitive: Figures(&[&[1.0384, 1.0260, 1.0192], &[1.0286, 1.0180, 1.0134]]),
    seconds: Figures(&[]),
};

/// Users and the artists that they tagged.
pub const LASTFM: DataSet = DataSet {
    name: "LastFM",
    file: "lastfm.tsv",
    refine_every: 10_000,
    errors: Figures(&[
        &[45_383., 44_264., 43_267., 42_004.],
        &[44_613., 43_885., 43_258.],
        &[31_433., 26_170., 17_741., 14_014.],
        &[26_355., 22_135., 15_926.],
        &[51_331., 51_897., 51_509., 51_599.],
        &[48_858., 50_755., 50_280.],
    ]),
    relative: Figures(&[
        &[0.9613, 0.9721, 0.9591],
        &[0.9397, 0.9579, 0.9586],
        &[0.8160, 0.8143, 0.6431],
        &[0.6741, 0.6640, 0.5416],
        &[0.9662, 0.9719, 0.9568],
        &[0.8971, 0.9293, 0.8881],
    ]),
    competitive: Figures(&[&[1.0804, 1.0538, 1.0301], &[1.0621, 1.0448, 1.0299]]),
    seconds: Figures(&[&[47., 24., 39., 225.], &[1610., 805., 1387.]]),
};

/// Users and the movies that they rated.
pub const MOVIELENS: DataSet = DataSet {
    name: "MovieLens",
    file: "movielens2k.tsv",
    refine_every: 100_000,
    errors: Figures(&[
        &[678_482., 672_673., 675_565., 682_877.],
        &[658_573., 647_866., 646_691.],
        &[416_735., 329_884., 675_846., 670_310.],
        &[NONE, NONE, 631_218.],
        &[684_139., 690_042., 699_955., 717_325.],
        &[643_362., 643_192., 643_811.],
    ]),
    relative: Figures(&[
        &[0.8170, 0.8020, 0.7985],
        &[0.7816, 0.7431, 0.6957],
        &[0.6716, 0.6284, 0.7753],
        &[NONE, NONE, 0.6163],
        &[0.7931, 0.7897, 0.7860],
        &[0.7204, 0.6784, 0.5859],
    ]),
    competitive: Figures(&[&[0.9936, 0.9851, 0.9893], &[0.9644, 0.9487, 0.9470]]),
    seconds: Figures(&[&[5683., 3868., 1954., 5818.], &[62_815., 66_638., 65_842.]]),
};
