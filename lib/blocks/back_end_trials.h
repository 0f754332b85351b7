// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <array>
#include <chrono>
#include <cstddef>

namespace gr::gpuwave {

/*!
 * Finds whether the CPU or the GPU is quicker at each size of job, which differs twofold
 * between machines. It times a few jobs on each, gives many to the winner, and begins again.
 */
class back_end_trials
{
public:
    using clock = std::chrono::steady_clock;

    //! Up to this, any CPU ends a job before a GPU has begun it.
    static constexpr size_t least_bytes = size_t{32} << 10;
    static constexpr size_t octaves = 5;
    //! From this on, any GPU is the quicker.
    static constexpr size_t long_bytes = least_bytes << octaves;

    //! Begins a job with this much input and output. True if it is the CPU's.
    bool picks_cpu(size_t bytes);
    //! Begins a job for which there is no choice.
    void pass_over() { d_latest = nullptr; }
    //! Whether the latest job's time counts.
    bool is_timing() const { return d_latest != nullptr; }
    //! Each span between these two adds to the latest job's time.
    void start_clock(clock::time_point now = clock::now()) { d_started = now; }
    void stop_clock(clock::time_point now = clock::now());

private:
    using duration = clock::duration;

    static constexpr size_t trial_jobs = 7;
    static constexpr size_t sizes_per_octave = 4;

    struct size_class {
        std::array<duration, 2 * trial_jobs> times{}; //!< The CPU's, then the GPU's.
        size_t jobs = 0;                              //!< Since its trial began.
        size_t jobs_to_next_trial = 0;
        bool has_cpu_won = false;

        void judge();
    };

    std::array<size_class, octaves * sizes_per_octave> d_classes{};
    duration* d_latest = nullptr;
    clock::time_point d_started;
};

} // namespace gr::gpuwave
