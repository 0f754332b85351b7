// SPDX-License-Identifier: GPL-3.0-or-later
// The coding of transport blocks: segmentation with its CRCs, the code-block encoder, and rate
// matching.
#pragma once

#include "ldpc/encoder.h"
#include "ldpc/transport/plan.h"

#include <map>

namespace gr::gpuwave::ldpc {

//! Transport blocks with the same settings, one after another. Each is packed, from a byte on.
struct transport_run {
    transport_plan plan;
    const uint8_t* in;
    uint8_t* out;
    int count;

    // Set by the chain: the run's code blocks in its scratch, before and after encoding.
    uint8_t* segmented = nullptr;
    uint8_t* coded = nullptr;
    int segmented_bytes = 0;
    int coded_bytes = 0;

    GPUWAVE_SHARED int blocks() const { return count * plan.blocks; }
};

//! Pointers are in the back end's memory.
class transport_chain
{
public:
    explicit transport_chain(std::shared_ptr<device::gpu> gpu) : d_gpu(std::move(gpu)) {}
    virtual ~transport_chain() = default;

    //! Runs that share a code are encoded together, whatever else differs.
    void encode(std::vector<transport_run> runs);

    //! The input and output bytes worth giving to encode() at once.
    virtual size_t part_bytes() const = 0;

protected:
    //! Back ends may read this far past a code block.
    static constexpr size_t spare_bytes = 128;

    virtual uint8_t* scratch(size_t bytes) = 0;
    virtual void segment(const std::vector<transport_run>& runs) = 0;
    //! Follows segment() with the same runs.
    virtual void match(const std::vector<transport_run>& runs) = 0;

private:
    device::engine& encoder_for(int base_graph, int lifting_size, int rows);

    std::shared_ptr<device::gpu> d_gpu;
    std::map<std::array<int, 3>, std::unique_ptr<device::engine>> d_encoders;
};

std::unique_ptr<transport_chain> make_transport_chain(const std::shared_ptr<device::gpu>& gpu);
std::unique_ptr<transport_chain> make_cpu_transport_chain();
std::unique_ptr<transport_chain>
make_cuda_transport_chain(const std::shared_ptr<device::gpu>& gpu);

//! A frame is one transport block, packed. Encoders that take turns may share a chain.
class transport_encoder : public device::engine
{
public:
    transport_encoder(const transport_plan& plan, std::shared_ptr<transport_chain> chain)
        : engine(plan.bits().shape(true)), d_plan(plan), d_chain(std::move(chain))
    {}

    void run(const device::job& job) override;

private:
    transport_plan d_plan;
    std::shared_ptr<transport_chain> d_chain;
};

//! A frame is one packed transport block for each plan.
class mixed_encoder : public device::engine
{
public:
    mixed_encoder(std::vector<transport_plan> plans, transport_chain& chain);

    void run(const device::job& job) override;

private:
    std::vector<transport_plan> d_plans;
    transport_chain& d_chain;
};

} // namespace gr::gpuwave::ldpc
