//! Keeps a Boolean matrix factorization current while the data changes.
#![no_std]
