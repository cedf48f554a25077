//! The experiments of Pauli Miettinen's *Dynamic Boolean Matrix Factorizations* (ICDM 2012), on `dbmf`.
//!
//! [`trial`] runs one algorithm on one matrix. [`synthetic`] and [`real`] arrange such runs as the paper does, and
//! [`tables`] and [`figures`] show them beside what was [`published`].

#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod figures;
pub mod published;
pub mod real;
pub mod synthetic;
pub mod tables;
pub mod trial;
