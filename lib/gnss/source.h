// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/band_generator.h"
#include "gnss/truth/truth_files.h"

#include <mutex>

namespace gr::gpuwave::gnss {

/*!
 * All bands of a scenario. Jobs may come in any order, unless truth files are written or
 * commands given.
 *
 * With one GPU it is an engine of that GPU. Otherwise it takes host addresses, and cuts each
 * job into a turn for each GPU, or with none for each core that the calling thread may use.
 */
class source : public device::engine
{
public:
    source(gnss::setup setup, std::vector<std::shared_ptr<device::gpu>> gpus);
    ~source() override;

    const gnss::setup& setup() const { return d_setup; }

    // These may be called from any thread.
    uint64_t clipped() const;
    //! Throws std::invalid_argument. Without a time, it acts from the first sample that no job
    //! has yet.
    void obey(const live_command& command);
    std::shared_ptr<const controls> latest_controls() const;
    //! Of that sample.
    double next_time_s() const;

    void run(const device::job& job) override;
    void restart() override;
    void flush() override;
    std::optional<uint64_t> length() const override { return d_setup.frames; }
    size_t batch_scale() const override;

private:
    class worker;

    size_t workers_for(const device::job& job) const;

    gnss::setup d_setup;
    std::vector<std::shared_ptr<device::gpu>> d_gpus;
    std::vector<std::unique_ptr<band_tables>> d_tables;
    std::optional<truth_files> d_truth;

    mutable std::mutex d_mutex;
    std::vector<std::unique_ptr<worker>> d_workers;
    std::shared_ptr<const controls> d_controls;
    std::shared_ptr<const controls>
        d_first_controls; //!< With the commands that came before the first job.
    uint64_t d_next_frame = 0;
};

//! For one back end: `gpu` is null for the CPU.
inline std::unique_ptr<source> make_source(setup setup, const std::shared_ptr<device::gpu>& gpu)
{
    return std::make_unique<source>(
        std::move(setup), gpu ? std::vector{gpu} : std::vector<std::shared_ptr<device::gpu>>());
}

} // namespace gr::gpuwave::gnss
