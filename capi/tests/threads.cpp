// Real threads share a world's update and its contacts, and must get what one thread does.

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>
#include <widehit.h>

namespace {

constexpr uint32_t BOXES = 2000, PAIRS = 4 * BOXES, PARTS = 7;

void check(WhStatus status) {
    if (status != WH_OK) std::abort();
}

template <typename Work>
void in_parallel(uint32_t count, Work work) {
    std::vector<std::thread> threads;
    for (uint32_t index = 0; index < count; index++) threads.emplace_back(work, index);
    for (std::thread &thread : threads) thread.join();
}

void WH_CALL run_jobs(void *, WhJob *jobs, uint32_t count) {
    in_parallel(count, [jobs](uint32_t index) { check(wh_job_run(&jobs[index])); });
}

std::vector<WhContact> contacts(uint32_t parts) {
    WH_ALIGNED static uint8_t memory[WH_WORLD_BYTES(BOXES, PAIRS)];
    WhWorld world;
    check(wh_world_init(&world, BOXES, PAIRS, memory, sizeof memory));
    for (uint32_t n = 0; n < BOXES; n++) {
        const WhShape box = wh_obb({float(n % 50), 0, float(n / 50)}, {0.45f, 0.45f, 0.45f}, {0, float(n % 7), 0, 9});
        WhHandle handle;
        check(wh_world_insert(&world, &box, nullptr, 0, &handle));
    }
    WhJob jobs[PARTS];
    check(parts == 1 ? wh_world_update(&world, nullptr)
                     : wh_world_update_with(&world, jobs, parts, run_jobs, nullptr, nullptr));

    std::vector<std::vector<WhContact>> found(parts, std::vector<WhContact>(PAIRS));
    in_parallel(parts, [&](uint32_t part) {
        const WhContactSearch search = {nullptr, parts, part, false};
        uint32_t count;
        check(wh_world_contacts_with(&world, &search, 0, found[part].data(), PAIRS, &count));
        found[part].resize(count);
    });
    std::vector<WhContact> all;
    for (const std::vector<WhContact> &part : found) all.insert(all.end(), part.begin(), part.end());
    return all;
}

}  // namespace

int main() {
    const std::vector<WhContact> alone = contacts(1), shared = contacts(PARTS);
    const auto is_same = [](const WhContact &a, const WhContact &b) { return std::memcmp(&a, &b, sizeof a) == 0; };
    return alone.size() < BOXES / 2 || !std::equal(alone.begin(), alone.end(), shared.begin(), shared.end(), is_same);
}
