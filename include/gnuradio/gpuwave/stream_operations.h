// SPDX-License-Identifier: GPL-3.0-or-later
/*
 * Blocks that shape and measure a stream where it lies, so that it need not leave the GPU.
 *
 * Where a stock block has the same name, these take its arguments and conventions. `type` is
 * "complex" or "float", for the input. A vector has at most 2^24 values. A setter applies from
 * the block's next call. NaN in gives NaN out, unless a block says otherwise.
 */
#pragma once

#include <gnuradio/gpuwave/block.h>
#include <gnuradio/gr_complex.h>

#include <vector>

namespace gr::gpuwave {

//! Multiplies each value by k.
struct multiply_const : virtual block {
    using sptr = std::shared_ptr<multiply_const>;
    static sptr make(gr_complex k,
                     size_t vlen = 1,
                     const std::string& type = "complex",
                     const std::string& device = "auto");
    virtual void set_k(gr_complex k) = 0;
};

//! Adds 2 to 64 streams.
struct add : virtual block {
    using sptr = std::shared_ptr<add>;
    static sptr make(size_t inputs = 2,
                     size_t vlen = 1,
                     const std::string& type = "complex",
                     const std::string& device = "auto");
};

//! Multiplies 2 to 64 streams.
struct multiply : virtual block {
    using sptr = std::shared_ptr<multiply>;
    static sptr make(size_t inputs = 2,
                     size_t vlen = 1,
                     const std::string& type = "complex",
                     const std::string& device = "auto");
};

//! Multiplies the first complex stream by the conjugate of the second.
struct multiply_conjugate : virtual block {
    using sptr = std::shared_ptr<multiply_conjugate>;
    static sptr make(size_t vlen = 1, const std::string& device = "auto");
};

//! Gives the power of each complex value, as a float.
struct complex_to_mag_squared : virtual block {
    using sptr = std::shared_ptr<complex_to_mag_squared>;
    static sptr make(size_t vlen = 1, const std::string& device = "auto");
};

/*!
 * Gives n * log10(x) + k of each float: n = 10 turns power into dB. Zero and negative values
 * count as 1.2e-38, the least normal float.
 */
struct nlog10 : virtual block {
    using sptr = std::shared_ptr<nlog10>;
    static sptr
    make(float n = 1, size_t vlen = 1, float k = 0, const std::string& device = "auto");
};

/*!
 * Shifts a stream up in frequency by phase_inc radians a sample. The output is complex. The
 * phase starts at 0, never drifts, and stays continuous when phase_inc changes.
 */
struct rotator : virtual block {
    using sptr = std::shared_ptr<rotator>;
    static sptr make(double phase_inc = 0,
                     const std::string& type = "complex",
                     const std::string& device = "auto");
    virtual void set_phase_inc(double phase_inc) = 0;
};

/*!
 * Adds Gaussian noise with an RMS of amplitude, I and Q together. The noise follows from the
 * seed and the sample's index, on every device.
 */
struct add_noise : virtual block {
    using sptr = std::shared_ptr<add_noise>;
    static sptr make(double amplitude,
                     uint64_t seed = 0,
                     const std::string& type = "complex",
                     const std::string& device = "auto");
    virtual void set_amplitude(double amplitude) = 0;
};

/*!
 * Filters and decimates: output n is the sum of taps[k] * input[n * decimation - k]. Taps may
 * be complex for a complex stream. A last short group gives an output too.
 */
struct fir_filter : virtual block {
    using sptr = std::shared_ptr<fir_filter>;
    static sptr make(size_t decimation,
                     const std::vector<gr_complex>& taps,
                     const std::string& type = "complex",
                     const std::string& device = "auto");
    virtual void set_taps(const std::vector<gr_complex>& taps) = 0;
};

/*!
 * Puts interpolation - 1 zeros after each sample, and filters the result. Taps may be complex
 * for a complex stream.
 */
struct interp_fir_filter : virtual block {
    using sptr = std::shared_ptr<interp_fir_filter>;
    static sptr make(size_t interpolation,
                     const std::vector<gr_complex>& taps,
                     const std::string& type = "complex",
                     const std::string& device = "auto");
    virtual void set_taps(const std::vector<gr_complex>& taps) = 0;
};

/*!
 * Folds by "sum", "mean", "min" or "max": each vector into one value, or, if across is not 0,
 * that many vectors into one vector. A last short group is folded as it is. min and max take
 * floats and pass over NaN. With indices, a second output of int32 says where the first extreme
 * was.
 */
struct reduce : virtual block {
    using sptr = std::shared_ptr<reduce>;
    static sptr make(const std::string& operation,
                     size_t vlen = 1,
                     size_t across = 0,
                     const std::string& type = "float",
                     bool indices = false,
                     const std::string& device = "auto");
};

/*!
 * Regroups a stream of vectors of in_vlen into vectors of out_vlen, as Stream to Vector and its
 * reverse do. One size must divide the other. A last short vector is padded with zeros.
 */
struct regroup : virtual block {
    using sptr = std::shared_ptr<regroup>;
    static sptr make(size_t in_vlen,
                     size_t out_vlen,
                     const std::string& type = "complex",
                     const std::string& device = "auto");
};

//! Picks values from each vector of vlen: output[i] = input[indices[i]].
struct gather : virtual block {
    using sptr = std::shared_ptr<gather>;
    static sptr make(const std::vector<int>& indices,
                     size_t vlen,
                     const std::string& type = "complex",
                     const std::string& device = "auto");
};

/*!
 * Places values in a vector of vlen zeros: output[indices[i]] = input[i]. An index that occurs
 * twice is an error, unless repeats is "last" or "sum".
 */
struct scatter : virtual block {
    using sptr = std::shared_ptr<scatter>;
    static sptr make(const std::vector<int>& indices,
                     size_t vlen,
                     const std::string& repeats = "refuse",
                     const std::string& type = "complex",
                     const std::string& device = "auto");
};

/*!
 * Keeps the floats that are above, or below, the threshold, in order and one an item. The
 * second output gives their positions as int64, counted in values from the start of the stream.
 * NaN is never kept, the outputs may stay empty, and tags are not passed on.
 */
struct keep : virtual block {
    using sptr = std::shared_ptr<keep>;
    static sptr make(float threshold,
                     size_t vlen = 1,
                     bool above = true,
                     const std::string& device = "auto");
    virtual void set_threshold(float threshold) = 0;
};

/*!
 * Sorts each vector of floats. Equal values keep their order, and NaN comes last. With indices,
 * a second output of int32 says where each value was.
 */
struct sort : virtual block {
    using sptr = std::shared_ptr<sort>;
    static sptr make(size_t vlen,
                     bool descending = false,
                     bool indices = false,
                     const std::string& device = "auto");
};

/*!
 * Gives the k largest floats of each vector, the largest first. NaN comes last. With indices, a
 * second output of int32 says where each value was.
 */
struct top_k : virtual block {
    using sptr = std::shared_ptr<top_k>;
    static sptr
    make(size_t vlen, size_t k, bool indices = false, const std::string& device = "auto");
};

/*!
 * Gives the median of each vector of floats: for an even vlen, the mean of the middle two. NaN
 * counts as larger than any number.
 */
struct median : virtual block {
    using sptr = std::shared_ptr<median>;
    static sptr make(size_t vlen, const std::string& device = "auto");
};

/*!
 * Gives for each float, as int32, how many entries of a rising table are not above it. NaN
 * gives the size of the table.
 */
struct search_sorted : virtual block {
    using sptr = std::shared_ptr<search_sorted>;
    static sptr make(const std::vector<float>& table, const std::string& device = "auto");
};

/*!
 * Gives for each complex value, as int32, the index of the nearest of up to 65,536 points. A
 * tie gives the first, and NaN gives 0.
 */
struct nearest : virtual block {
    using sptr = std::shared_ptr<nearest>;
    static sptr make(const std::vector<gr_complex>& points, const std::string& device = "auto");
};

/*!
 * Transforms each vector, of any size, with no normalisation. The output is complex. The window
 * applies to the input. With shift, 0 Hz is in the middle of the spectrum.
 */
struct fft_v : virtual block {
    using sptr = std::shared_ptr<fft_v>;
    static sptr make(size_t fft_size,
                     bool forward = true,
                     const std::vector<float>& window = {},
                     bool shift = false,
                     const std::string& type = "complex",
                     const std::string& device = "auto");
};

} // namespace gr::gpuwave
