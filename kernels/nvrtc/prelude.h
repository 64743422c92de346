/* What comes before every source that nvrtc compiles. */
#pragma once
