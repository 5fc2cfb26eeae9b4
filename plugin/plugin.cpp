// eggvn as a function pass of LLVM's. `eggvn plugin` builds this for the LLVM that is installed.

// Written at that time. It defines `EggvnPath`, the program to run.
#include "path.h"

#include "excerpt.h"
#include "server.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Passes/PassBuilder.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

namespace eggvn {

// What the passes of one `PassBuilder` share.
struct Session {
  Server Eggvn;
  FunctionAnalysisManager *Analyses = nullptr;
  // eggvn runs where `gvn` does only in a pipeline such as -O2, and only if that names no `eggvn<...>`.
  bool HasStandardPipeline = false, IsNamed = false;
  // Whether a function has changed in `gvn`'s place, and the pass manager has yet to hear of it.
  bool HasUnreportedChange = false;
  // One error is enough.
  bool HasFailed = false;

  // Says whether the function changed. Without `Passes`, EGGVN_FLAGS has the list.
  bool optimize(Function &F, StringRef Passes, FunctionAnalysisManager &Analyses) {
    if (HasFailed)
      return false;
    Originals Kept;
    Expected<std::string> Optimized = Eggvn.ask("optimize", Passes, Exporter(F, Kept).text());
    if (!Optimized)
      return fail(F, Optimized.takeError());
    if (Optimized->empty())
      return false;
    if (Error Failure = Importer(F, Kept).replaceBody(*Optimized))
      return fail(F, std::move(Failure));
    // This analysis is never invalidated, and the calls that it lists are gone.
    if (auto *Assumptions = Analyses.getCachedResult<AssumptionAnalysis>(F))
      Assumptions->clear();
    return true;
  }

  // No extension point lies at `gvn`, so eggvn runs when the pass manager asks whether `gvn` should.
  // Says whether it should.
  bool beforeGvn(Function &F) {
    if (optimize(F, "", *Analyses)) {
      Analyses->invalidate(F, PreservedAnalyses::none());
      HasUnreportedChange = true;
    }
    if (HasFailed)
      return true;
    Expected<std::string> Fate = Eggvn.ask("gvn", "", "");
    return Fate ? *Fate == "keep" : fail(F, Fate.takeError());
  }

  bool fail(Function &F, Error Failure) {
    F.getContext().emitError("eggvn, in @" + F.getName() + ": " + toString(std::move(Failure)));
    HasFailed = true;
    return false;
  }
};

struct EggvnPass : PassInfoMixin<EggvnPass> {
  std::shared_ptr<Session> Shared;
  std::string Passes;

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    return Shared->optimize(F, Passes, Analyses) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  void printPipeline(raw_ostream &Out, function_ref<StringRef(StringRef)>) { Out << "eggvn<" << Passes << ">"; }
};

// Follows `gvn` in the standard pipelines, so that the call graph is brought up to date.
struct ReportChangePass : PassInfoMixin<ReportChangePass> {
  std::shared_ptr<Session> Shared;

  PreservedAnalyses run(Function &, FunctionAnalysisManager &) {
    return std::exchange(Shared->HasUnreportedChange, false) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  void printPipeline(raw_ostream &Out, function_ref<StringRef(StringRef)>) { Out << "no-op-function"; }
  static bool isRequired() { return true; }
};

// The pass that `Name` asks for, if it is `eggvn` or `eggvn<LIST>`. A bad list ends the program.
static std::optional<EggvnPass> parse(const std::shared_ptr<Session> &Shared, StringRef Name) {
  if (!Name.consume_front("eggvn") || !(Name.empty() || (Name.consume_front("<") && Name.consume_back(">"))))
    return std::nullopt;
  ExitOnError("eggvn: ")(Shared->Eggvn.ask("optimize", Name, ""));
  Shared->IsNamed = true;
  return EggvnPass{{}, Shared, Name.str()};
}

static void registerWith(PassBuilder &Builder) {
  auto Shared = std::make_shared<Session>();
  using Inner = ArrayRef<PassBuilder::PipelineElement>;
  Builder.registerPipelineParsingCallback([Shared](StringRef Name, FunctionPassManager &Passes, Inner) {
    std::optional<EggvnPass> Pass = parse(Shared, Name);
    if (Pass)
      Passes.addPass(std::move(*Pass));
    return Pass.has_value();
  });
  // After a pass over modules or call graphs, as LLVM's own function passes may be. The first pass of a list
  // is asked about with an empty manager, and has to stay a function pass.
  Builder.registerPipelineParsingCallback([Shared](StringRef Name, ModulePassManager &Passes, Inner) {
    std::optional<EggvnPass> Pass = Passes.isEmpty() ? std::nullopt : parse(Shared, Name);
    if (Pass)
      Passes.addPass(createModuleToFunctionPassAdaptor(std::move(*Pass)));
    return Pass.has_value();
  });
  Builder.registerPipelineParsingCallback([Shared](StringRef Name, CGSCCPassManager &Passes, Inner) {
    std::optional<EggvnPass> Pass = Passes.isEmpty() ? std::nullopt : parse(Shared, Name);
    if (Pass)
      Passes.addPass(createCGSCCToFunctionPassAdaptor(std::move(*Pass)));
    return Pass.has_value();
  });
  Builder.registerAnalysisRegistrationCallback(
      [Shared](FunctionAnalysisManager &Analyses) { Shared->Analyses = &Analyses; });
  Builder.registerPeepholeEPCallback([Shared](FunctionPassManager &Passes, OptimizationLevel) {
    Shared->HasStandardPipeline = true;
    Passes.addPass(ReportChangePass{{}, Shared});
  });
  if (PassInstrumentationCallbacks *Callbacks = Builder.getPassInstrumentationCallbacks())
    Callbacks->registerShouldRunOptionalPassCallback([Shared](StringRef Pass, Any Unit) {
      if ((Pass != "GVNPass" && Pass != "NewGVNPass") || !Shared->HasStandardPipeline || Shared->IsNamed)
        return true;
      return Shared->beforeGvn(const_cast<Function &>(*any_cast<const Function *>(Unit)));
    });
}

} // namespace eggvn

extern "C" LLVM_ATTRIBUTE_WEAK llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "eggvn", "1", eggvn::registerWith};
}
