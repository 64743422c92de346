#include "target/source/features/family.h"

#include "base/text.h"

bool rp_code_uses(const rp_translation *translation, const char *names)
{
    RP_EACH (word, translation->words.all)
        if ((*word)->reached && !(*word)->for_device && rp_is_listed((*word)->text, names))
            return true;
    return false;
}

rp_error *rp_refuse(const rp_translation *translation, const rp_token *token, const char *what)
{
    static const char *const whom[] = {"the host cannot run", "NVRTC cannot compile",
                                       "hiprtc cannot compile"};
    return rp_fail(RP_DECLINED, "%s:%u: the kernel uses %s (%s), which %s", token->file,
                   token->line, what, token->word->text, whom[translation->dialect]);
}
