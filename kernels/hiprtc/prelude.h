/* What comes before every source that hiprtc compiles. */
#pragma once
