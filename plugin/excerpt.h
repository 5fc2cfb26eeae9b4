// One function as a module of its own, and the way back.
//
// The excerpt holds only what the function refers to, so that the cost does not grow with the
// module. Globals become declarations, and debug information becomes stubs. Parsing makes new
// globals, named types and distinct metadata, and each is mapped back to the object that it stands for.

#pragma once

#include "llvm/ADT/SetVector.h"
#include "llvm/AsmParser/LLParser.h"
#include "llvm/AsmParser/SlotMapping.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/TypeFinder.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace eggvn {
using namespace llvm;

// A larger constant comes without its contents.
constexpr uint64_t MaxConstantBytes = 4096;
// Two lists that eggvn hands back in the same order: the function's metadata, and the addresses of its blocks.
constexpr StringLiteral NodeList = "eggvn.nodes", LabelList = "eggvn.labels";

// What the parts of an excerpt stand for.
struct Originals {
  StringMap<Constant *> Globals;
  SetVector<MDNode *> Nodes;
  std::vector<BasicBlock *> Labels;
};

class Exporter final : ValueMaterializer {
  Function &F;
  Originals &Kept;
  Module Excerpt;
  ValueToValueMapTy Map;
  // Each stand-in beside its original, in the order in which they were met.
  std::vector<std::pair<GlobalValue *, Constant *>> StandIns;

public:
  Exporter(Function &F, Originals &Kept) : F(F), Kept(Kept), Excerpt("excerpt", F.getContext()) {}

  std::string text() {
    copyTarget();
    stubMetadata();
    copyFunction();
    listLabels();
    NamedMDNode *List = Excerpt.getOrInsertNamedMetadata(NodeList);
    for (MDNode *Node : Kept.Nodes)
      List->addOperand(MapMetadata(Node, Map, RF_None, nullptr, this));
    completeGlobals();
    // Types are found again by name.
    TypeFinder Types;
    Types.run(Excerpt, /*onlyNamed=*/false);
    for (StructType *Type : Types)
      if (!Type->isLiteral() && !Type->hasName())
        Type->setName("anonymous");
    std::string Text;
    raw_string_ostream Stream(Text);
    Excerpt.print(Stream, nullptr);
    return Text;
  }

private:
  Constant *map(Constant *Original) { return MapValue(Original, Map, RF_None, nullptr, this); }

  void copyTarget() {
    const Module &Whole = *F.getParent();
    Excerpt.setDataLayout(Whole.getDataLayout());
    Excerpt.setTargetTriple(Whole.getTargetTriple());
    SmallVector<Module::ModuleFlagEntry> Flags;
    Whole.getModuleFlagsMetadata(Flags);
    // A flag that is a node, such as a call-graph profile, may refer to the whole module.
    for (const auto &Flag : Flags)
      if (!isa<MDNode>(Flag.Val))
        Excerpt.addModuleFlag(Flag.Behavior, Flag.Key->getString(), Flag.Val);
  }

  void keep(Metadata *Item) {
    if (auto *Node = dyn_cast_or_null<MDNode>(Item); Node && !isa<DIExpression>(Node))
      Kept.Nodes.insert(Node);
  }

  void keepMetadataOf(Instruction &Inst) {
    SmallVector<std::pair<unsigned, MDNode *>> Attachments;
    Inst.getAllMetadata(Attachments);
    for (auto &Attachment : Attachments)
      keep(Attachment.second);
    for (Value *Operand : Inst.operand_values())
      if (auto *Wrapped = dyn_cast<MetadataAsValue>(Operand))
        keep(Wrapped->getMetadata());
    for (DbgRecord &Record : Inst.getDbgRecordRange()) {
      keep(Record.getDebugLoc().getAsMDNode());
      if (auto *Label = dyn_cast<DbgLabelRecord>(&Record)) {
        keep(Label->getLabel());
      } else if (auto *Variable = dyn_cast<DbgVariableRecord>(&Record)) {
        keep(Variable->getVariable());
        keep(Variable->isDbgAssign() ? Variable->getAssignID() : nullptr);
      }
    }
  }

  // Tuples are copied whole, since eggvn reads them. Any other node is debug information, which leads
  // on to that of the whole module, so it is cut off from the nodes that it refers to.
  void stubMetadata() {
    for (BasicBlock &Block : F)
      for (Instruction &Inst : Block)
        keepMetadataOf(Inst);
    for (size_t Next = 0; Next < Kept.Nodes.size(); Next++) {
      MDNode *Node = Kept.Nodes[Next];
      if (!isa<MDTuple>(Node))
        Map.MD()[Node].reset(stubFor(Node));
      else
        for (Metadata *Operand : Node->operands())
          keep(Operand);
    }
  }

  static MDNode *stubFor(MDNode *Node) {
    if (isa<DIScope>(Node))
      return MDTuple::getDistinct(Node->getContext(), {});
    TempMDNode Stub = Node->clone();
    for (unsigned Index = 0; Index < Stub->getNumOperands(); Index++)
      if (isa_and_nonnull<MDNode>(Stub->getOperand(Index).get()))
        Stub->replaceOperandWith(Index, MDTuple::get(Node->getContext(), {}));
    return MDNode::replaceWithDistinct(std::move(Stub));
  }

  void copyFunction() {
    auto *Copy = cast<Function>(map(&F));
    Copy->setLinkage(F.getLinkage());
    Copy->copyAttributesFrom(&F);
    for (Argument &Arg : F.args()) {
      Map[&Arg] = Copy->getArg(Arg.getArgNo());
      Copy->getArg(Arg.getArgNo())->setName(Arg.getName());
    }
    for (BasicBlock &Block : F)
      copyBlock(Block, *Copy);
    RemapFunction(*Copy, Map, RF_None, nullptr, this);
  }

  // LLVM's `CloneBasicBlock` would give the instructions new source locations.
  void copyBlock(BasicBlock &Block, Function &Parent) {
    BasicBlock *Target = BasicBlock::Create(F.getContext(), Block.getName(), &Parent);
    Map[&Block] = Target;
    for (Instruction &Inst : Block) {
      Instruction *Copy = Inst.clone();
      Copy->setName(Inst.getName());
      Copy->insertInto(Target, Target->end());
      Copy->cloneDebugInfoFrom(&Inst);
      Map[&Inst] = Copy;
    }
  }

  void listLabels() {
    std::vector<Constant *> Addresses;
    for (BasicBlock &Block : F)
      if (Block.hasAddressTaken()) {
        Kept.Labels.push_back(&Block);
        Addresses.push_back(map(BlockAddress::get(&Block)));
      }
    Constant *List = ConstantStruct::getAnon(F.getContext(), Addresses);
    new GlobalVariable(Excerpt, List->getType(), true, GlobalValue::ExternalLinkage, List, LabelList);
  }

  // Only the constants that the function itself names get their contents.
  void completeGlobals() {
    const size_t Named = StandIns.size();
    for (size_t Next = 0; Next < StandIns.size(); Next++) {
      auto [StandIn, Original] = StandIns[Next];
      auto *Variable = dyn_cast<GlobalVariable>(Original);
      if (auto *Alias = dyn_cast<GlobalAlias>(Original)) {
        cast<GlobalAlias>(StandIn)->setAliasee(map(Alias->getAliasee()));
      } else if (Next < Named && Variable && Variable->isConstant() && Variable->hasDefinitiveInitializer() &&
                 Excerpt.getDataLayout().getTypeAllocSize(Variable->getValueType()) <= MaxConstantBytes) {
        cast<GlobalVariable>(StandIn)->setInitializer(map(Variable->getInitializer()));
        StandIn->setLinkage(Variable->getLinkage());
      }
      Kept.Globals[StandIn->getName()] = Original;
    }
  }

  Value *materialize(Value *Original) override {
    auto *Global = dyn_cast<GlobalValue>(Original);
    auto *Object = dyn_cast<GlobalObject>(Original);
    auto *Label = dyn_cast<BlockAddress>(Original);
    if (!Global && (!Label || Label->getFunction() == &F))
      return nullptr;
    GlobalValue *StandIn = declare(Original);
    if (Global) {
      StandIn->setUnnamedAddr(Global->getUnnamedAddr());
      StandIn->setThreadLocalMode(Global->getThreadLocalMode());
      StandIn->setDSOLocal(Global->isDSOLocal());
    }
    if (MDNode *Range = Object ? Object->getMetadata(LLVMContext::MD_absolute_symbol) : nullptr)
      cast<GlobalObject>(StandIn)->setMetadata(LLVMContext::MD_absolute_symbol, Range);
    StandIns.emplace_back(StandIn, cast<Constant>(Original));
    return StandIn;
  }

  // Nothing is known of the address of an `extern_weak` symbol, so that stands for all that may be replaced.
  GlobalValue *declare(Value *Original) {
    const StringRef Name = Original->hasName() ? Original->getName() : "eggvn.unnamed";
    const unsigned Space = Original->getType()->getPointerAddressSpace();
    if (auto *Alias = dyn_cast<GlobalAlias>(Original))
      return GlobalAlias::create(Alias->getValueType(), Space, Alias->getLinkage(), Name, &Excerpt);
    auto *Object = dyn_cast<GlobalObject>(Original);
    const bool IsFixed = Object && !Object->isInterposable() && !isa<GlobalIFunc>(Object);
    const auto Linkage = IsFixed ? GlobalValue::ExternalLinkage : GlobalValue::ExternalWeakLinkage;
    if (auto *Callee = dyn_cast<Function>(Original)) {
      Function *StandIn = Function::Create(Callee->getFunctionType(), Linkage, Space, Name, &Excerpt);
      StandIn->setAttributes(Callee->getAttributes());
      StandIn->setCallingConv(Callee->getCallingConv());
      // A function that the module defines is only a namesake of the library's.
      if (!Callee->isDeclaration())
        StandIn->addFnAttr(Attribute::NoBuiltin);
      return StandIn;
    }
    if (auto *IFunc = dyn_cast<GlobalIFunc>(Original); IFunc && IFunc->getValueType()->isFunctionTy()) {
      Function *StandIn = Function::Create(cast<FunctionType>(IFunc->getValueType()), Linkage, Space, Name, &Excerpt);
      StandIn->addFnAttr(Attribute::NoBuiltin);
      return StandIn;
    }
    auto *Variable = dyn_cast<GlobalVariable>(Original);
    Type *Contents = Variable ? Variable->getValueType() : StructType::get(F.getContext());
    auto *StandIn = new GlobalVariable(Excerpt, Contents, Variable && Variable->isConstant(), Linkage, nullptr, Name,
                                       nullptr, GlobalValue::NotThreadLocal, Space);
    if (Variable)
      StandIn->setAlignment(Variable->getAlign());
    return StandIn;
  }
};

class Importer final : ValueMapTypeRemapper {
  Function &F;
  const Originals &Kept;
  Module Excerpt;
  ValueToValueMapTy Map;
  DenseMap<Type *, Type *> NamedTypes;

public:
  Importer(Function &F, const Originals &Kept) : F(F), Kept(Kept), Excerpt("excerpt", F.getContext()) {}

  // Gives the function the body that it has in `Text`. It is left as it was if that cannot be read.
  Error replaceBody(const std::string &Text) {
    if (Error Failure = parse(Text))
      return Failure;
    Function *Copy = nullptr;
    for (GlobalValue &Global : Excerpt.global_values()) {
      Constant *Original = Kept.Globals.lookup(Global.getName());
      if (Original == &F)
        Copy = cast<Function>(&Global);
      if (Original)
        Map[&Global] = Original;
      else if (auto *Added = dyn_cast<Function>(&Global))
        Map[Added] = declare(*Added);
    }
    NamedMDNode *Nodes = Excerpt.getNamedMetadata(NodeList);
    GlobalVariable *Labels = Excerpt.getNamedGlobal(LabelList);
    if (!Copy || !Nodes || !Labels)
      return createStringError(inconvertibleErrorCode(), "a pass has removed part of the module");
    for (unsigned Index = 0; Index < Kept.Nodes.size(); Index++)
      Map.MD()[Nodes->getOperand(Index)].reset(Kept.Nodes[Index]);
    std::vector<BasicBlock *> NewLabels;
    for (unsigned Index = 0; Index < Kept.Labels.size(); Index++) {
      auto *Address = cast<BlockAddress>(Labels->getInitializer()->getAggregateElement(Index));
      Map[Address] = BlockAddress::get(Kept.Labels[Index]);
      NewLabels.push_back(Address->getBasicBlock());
    }
    for (Argument &Arg : F.args())
      Map[Copy->getArg(Arg.getArgNo())] = &Arg;
    RemapFunction(*Copy, Map, RF_IgnoreMissingLocals | RF_ReuseAndMutateDistinctMDs, this);
    Map.clear();
    takeBlocks(*Copy, NewLabels);
    return Error::success();
  }

private:
  Error parse(const std::string &Text) {
    LLVMContext &Context = F.getContext();
    SourceMgr Sources;
    Sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(Text), SMLoc());
    SMDiagnostic Complaint;
    SlotMapping Slots;
    // The parser needs names, which clang turns off. Upgrading debug information would verify the stubs.
    const bool DiscardsNames = Context.shouldDiscardValueNames();
    Context.setDiscardValueNames(false);
    const bool Failed = LLParser(Text, Sources, Complaint, &Excerpt, nullptr, Context, &Slots).Run(false);
    Context.setDiscardValueNames(DiscardsNames);
    if (Failed)
      return createStringError(inconvertibleErrorCode(), Complaint.getMessage() + ": " + Complaint.getLineContents());
    for (const auto &Named : Slots.NamedTypes)
      NamedTypes[Named.getValue()] = StructType::getTypeByName(Context, Named.getKey());
    return Error::success();
  }

  // An intrinsic that eggvn has brought in, or whose name the parser has changed along with a type's.
  Value *declare(Function &Added) {
    auto *Type = cast<FunctionType>(remapType(Added.getFunctionType()));
    auto *Callee = cast<Function>(F.getParent()->getOrInsertFunction(Added.getName(), Type).getCallee());
    const std::optional<Function *> Renamed = Intrinsic::remangleIntrinsicFunction(Callee);
    if (Renamed && Callee->use_empty())
      Callee->eraseFromParent();
    return Renamed.value_or(Callee);
  }

  void takeBlocks(Function &Copy, ArrayRef<BasicBlock *> NewLabels) {
    std::vector<BasicBlock *> Old;
    for (BasicBlock &Block : F) {
      Old.push_back(&Block);
      // The new body needs the names.
      Block.setName("");
      for (Instruction &Inst : Block)
        Inst.setName("");
    }
    F.splice(F.end(), &Copy);
    for (size_t Index = 0; Index < NewLabels.size(); Index++)
      Kept.Labels[Index]->replaceAllUsesWith(NewLabels[Index]);
    for (BasicBlock *Block : Old)
      Block->dropAllReferences();
    for (BasicBlock *Block : Old)
      Block->eraseFromParent();
  }

  Type *remapType(Type *Parsed) override {
    if (Type *Original = NamedTypes.lookup(Parsed))
      return Original;
    SmallVector<Type *> Parts;
    for (Type *Part : Parsed->subtypes())
      Parts.push_back(remapType(Part));
    if (ArrayRef(Parts) == Parsed->subtypes())
      return Parsed;
    if (auto *Array = dyn_cast<ArrayType>(Parsed))
      return ArrayType::get(Parts[0], Array->getNumElements());
    if (auto *Signature = dyn_cast<FunctionType>(Parsed))
      return FunctionType::get(Parts[0], ArrayRef(Parts).drop_front(), Signature->isVarArg());
    if (auto *Target = dyn_cast<TargetExtType>(Parsed))
      return TargetExtType::get(F.getContext(), Target->getName(), Parts, Target->int_params());
    return StructType::get(F.getContext(), Parts, cast<StructType>(Parsed)->isPacked());
  }
};

} // namespace eggvn
